#include "bot/store/link.h"

#include <poll.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/secret.h"
#include "base/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

/* A replica that freezes or vanishes in a transaction must not keep the others out for long. */
static const char SESSION[] = "SET idle_in_transaction_session_timeout = '3s';"
                              "SET tcp_user_timeout = '5s'; SET jit = off";

static const char *option(const PQconninfoOption *options, const char *keyword)
{
    for (; options->keyword; options++)
        if (g_str_equal(options->keyword, keyword))
            return options->val ?: "";
    return "";
}

const char *link_place(Pool *pool, const char *address, GError **error)
{
    g_autoptr(PQconninfoOption) options = PQconninfoParse(address, NULL);
    const char *place = options ? pool_printf(pool, "%s %s %s %s %s", option(options, "service"),
                                              option(options, "host"), option(options, "hostaddr"),
                                              option(options, "port"), option(options, "dbname"))
                                : NULL;
    /* With a bare @ or / in the password, its rest is taken for one of these. */
    if (!place || strchr(place, '@')) {
        error_set(error, ERROR_INVALID,
                  "`database` is not a PostgreSQL address; write it as "
                  "postgresql://user:password@host/name, with any @, / or %% in the password as "
                  "%%40, %%2F or %%25");
        return NULL;
    }
    secret_remember(option(options, "password"));
    secret_remember(option(options, "sslpassword"));
    return place;
}

/* Keeps the cause and leaves out the host, since /readyz shows this to anyone. */
static void *fail(GError **error, ErrorCode code, const char *message)
{
    g_autofree char *line = g_strndup(message, strcspn(message, "\n"));
    const char *cause = g_str_has_prefix(line, "connection to ") ? strstr(line, " failed: ") : NULL;
    error_set(error, code, "PostgreSQL: %s", cause ? cause + strlen(" failed: ") : line);
    return NULL;
}

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message)
{
}

PGconn *link_open(const char *address, GError **error)
{
    /* The address overrides those before it. */
    const Pair settings[] = {
        { "fallback_application_name", "autotester" },
        { "target_session_attrs", "read-write" },
        { "connect_timeout", "4" },
        { "keepalives_idle", "5" },
        { "keepalives_interval", "2" },
        { "keepalives_count", "3" },
        { "dbname", address },
        { "client_encoding", "UTF8" },
    };
    const char *names[G_N_ELEMENTS(settings) + 1] = { 0 }, *values[G_N_ELEMENTS(names)] = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        names[i] = settings[i].name;
        values[i] = settings[i].value;
    }
    g_autoptr(PGconn) link = PQconnectdbParams(names, values, true);
    if (PQstatus(link) != CONNECTION_OK || PQsetnonblocking(link, true) != 0)
        return fail(error, ERROR_UNAVAILABLE, PQerrorMessage(link));
    if (!text_equal(PQparameterStatus(link, "server_encoding"), "UTF8"))
        return fail(error, ERROR_INVALID,
                    "the database's encoding is not UTF8; create it with ENCODING 'UTF8'");
    PQsetNoticeProcessor(link, ignore_notice, NULL);
    return link_run(link, SESSION, LINK_DEADLINE_S, error) ? g_steal_pointer(&link) : NULL;
}

/* Returns why no result will come, or NULL once PQgetResult would not block. */
static const char *wait_for_result(PGconn *link, int64_t deadline_ms)
{
    for (int unsent; (unsent = PQflush(link)) || PQisBusy(link);) {
        struct pollfd socket = { PQsocket(link), POLLIN | (unsent ? POLLOUT : 0) };
        if (unsent < 0 || socket.fd < 0)
            return PQerrorMessage(link);
        if (poll(&socket, 1, (int)MAX(0, deadline_ms - clock_monotonic_ms())) == 0)
            return "the server does not answer in time";
        if (!PQconsumeInput(link))
            return PQerrorMessage(link);
    }
    return NULL;
}

PGresult *link_await(PGconn *link, int was_sent, int deadline_s, GError **error)
{
    int64_t deadline_ms = clock_monotonic_ms() + deadline_s * SECOND_MS;
    const char *breakage = was_sent ? NULL : PQerrorMessage(link);
    g_autoptr(PGresult) last = NULL;
    for (PGresult *next; !breakage && !(breakage = wait_for_result(link, deadline_ms)) &&
                         (next = PQgetResult(link));) {
        PQclear(last);
        last = next;
    }
    const char *refusal = PQresultErrorField(last, PG_DIAG_MESSAGE_PRIMARY);
    if (refusal && !breakage)
        return fail(error, ERROR_LOCAL, refusal);
    if (breakage || PQresultStatus(last) == PGRES_FATAL_ERROR)
        return fail(error, ERROR_UNAVAILABLE, refusal ?: breakage ?: PQerrorMessage(link));
    return g_steal_pointer(&last);
}

bool link_run(PGconn *link, const char *sql, int deadline_s, GError **error)
{
    g_autoptr(PGresult) result = link_await(link, PQsendQuery(link, sql), deadline_s, error);
    return result != NULL;
}
