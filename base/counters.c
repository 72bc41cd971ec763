#include "base/counters.h"

#include <stdatomic.h>

static atomic_ulong counts[COUNTER_COUNT][COUNTER_KINDS];

void counter_add(Counter counter, int kind)
{
    counts[counter][kind >= 0 && kind < COUNTER_KINDS ? kind : 0]++;
}

unsigned long counter_value(Counter counter, int kind)
{
    return counts[counter][kind];
}
