/* Carries the bells' rings between replicas, by LISTEN and NOTIFY. */
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/thread.h"
#include "bot/store/internal.h"
#include "bot/store/link.h"

#define CHANNEL "autotester"

enum {
    RETRY_MS = 500
};

struct News {
    Store *store;
    char *sender; /* Ends our own notifications, whose bells have rung already. */
    int stop_fd;
    pthread_t thread;
};

void news_send(const News *news, Db *db, unsigned topics)
{
    g_autofree char *payload = g_strdup_printf("%u %s", topics, news->sender);
    db_run(db, "SELECT pg_notify('" CHANNEL "', ?1)", VALUES(V(payload)));
}

/* Returns false if told to stop. poll ignores an `fd` of -1. */
static bool wait_for(const News *news, int fd, int timeout_ms)
{
    struct pollfd fds[] = { { news->stop_fd, POLLIN }, { fd, POLLIN } };
    poll(fds, G_N_ELEMENTS(fds), timeout_ms);
    return !fds[0].revents;
}

static void pass_on(const News *news, PGconn *link)
{
    store_ring(news->store, RING_ALL); /* For whatever was missed. */
    do {
        for (PGnotify *notice; (notice = PQnotifies(link)); PQfreemem(notice))
            if (!g_str_has_suffix(notice->extra, news->sender))
                store_ring(news->store, (unsigned)g_ascii_strtoull(notice->extra, NULL, 10));
    } while (wait_for(news, PQsocket(link), -1) && PQconsumeInput(link));
    store_ring(news->store, RING(TOPIC_ROLES)); /* So that the loss is noticed at once. */
}

static void *news_main(void *context)
{
    const News *news = context;
    do {
        g_autoptr(PGconn) link = link_open(news->store->address, NULL);
        if (link && link_run(link, "LISTEN " CHANNEL, LINK_DEADLINE_S, NULL)) {
            news->store->is_listening = true;
            pass_on(news, link);
            news->store->is_listening = false;
        }
    } while (wait_for(news, -1, RETRY_MS));
    return NULL;
}

News *news_start(Store *store)
{
    News *news = g_new(News, 1);
    *news = (News){ store, g_uuid_string_random(), eventfd(0, EFD_CLOEXEC) };
    if (news->stop_fd < 0)
        g_error("cannot make an event descriptor");
    news->thread = thread_start("news", news_main, news);
    return news;
}

void news_stop(News *news)
{
    eventfd_write(news->stop_fd, 1);
    pthread_join(news->thread, NULL);
    close(news->stop_fd);
    g_free(news->sender);
    g_free(news);
}
