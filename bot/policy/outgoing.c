#include "bot/policy/outgoing.h"

const Status *status_least_favourable(Pool *pool, const List *statuses)
{
    const Status *least = NULL;
    LIST_EACH (const Status, status, statuses)
        if (!least || status->state < least->state ||
            (status->state == least->state && status->number < least->number))
            least = status;
    if (!least || list_size(statuses) == 1)
        return least;

    Status *named = POOL_COPY(pool, least);
    named->description = pool_printf(pool, "#%d: %s", least->number, least->description);
    return named;
}
