#include "base/lease.h"

#include "base/clock.h"

static _Thread_local Tenure worn;

int64_t lease_term(const Lease *lease)
{
    /* The time is read first, since a renewal sets it last. */
    return clock_monotonic_ms() < lease->good_until_ms ? lease->term : 0;
}

void lease_wear(Tenure tenure)
{
    worn = tenure;
}

Tenure lease_worn(void)
{
    return worn;
}

bool lease_has_lapsed(void)
{
    return worn.lease && lease_term(worn.lease) != worn.term;
}
