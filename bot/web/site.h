/* What the listeners serve from. The configuration can be replaced while they run. */
#pragma once

#include "base/health.h"
#include "bot/store/store.h"

typedef struct {
    Store *store;
    Health *health;
    pthread_rwlock_t lock;
    const Config *config;
} Site;

#define SITE_INIT(store, health, config)                                                           \
    {                                                                                              \
        (store), (health), PTHREAD_RWLOCK_INITIALIZER, (config)                                    \
    }

/* The configuration stays valid until site_leave, which comes before the handler returns. */
static inline const Config *site_enter(Site *site)
{
    pthread_rwlock_rdlock(&site->lock);
    return site->config;
}

static inline void site_leave(Site *site)
{
    pthread_rwlock_unlock(&site->lock);
}

/* Once this returns, no handler uses the old one. */
static inline void site_set_config(Site *site, const Config *config)
{
    pthread_rwlock_wrlock(&site->lock);
    site->config = config;
    pthread_rwlock_unlock(&site->lock);
}
