#include "bot/web/dashboard.h"

#include <openssl/crypto.h>

#include "base/error.h"
#include "base/log.h"
#include "bot/web/listener.h"
#include "bot/web/metrics.h"

struct Dashboard {
    struct MHD_Daemon *daemon;
};

typedef struct {
    unsigned status;
    const char *type;
    const char *body;
} Reply;

static Reply plain(unsigned status, const char *line)
{
    return (Reply){ status, "text/plain; charset=utf-8", line };
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply)
{
    static const Pair always[] = {
        { "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
          "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
          "require-trusted-types-for 'script'" },
        { "X-Content-Type-Options", "nosniff" },
        { "Referrer-Policy", "no-referrer" },
        { "Cache-Control", "no-store" },
        { "Allow", "GET, HEAD" },
    };
    struct MHD_Response *response = MHD_create_response_from_buffer(
        strlen(reply.body), (void *)reply.body, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Content-Type", reply.type);
    for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
        MHD_add_response_header(response, always[i].name, always[i].value);
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate",
                                "Basic realm=\"autotester\", charset=\"UTF-8\"");
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

static const char *digest(Pool *pool, const char *text)
{
    return pool_take(pool, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
}

/* Any user name will do. Comparing digests hides the password's length too. */
static bool has_password(Pool *pool, struct MHD_Connection *connection, const char *password)
{
    char *given = NULL;
    pool_own(pool, MHD_basic_auth_get_username_password(connection, &given), MHD_free);
    if (!pool_own(pool, given, MHD_free))
        return false;
    const char *expected = digest(pool, password);
    return CRYPTO_memcmp(digest(pool, given), expected, strlen(expected)) == 0;
}

/* "" if the URL is missing or malformed. */
static const char *host_of(Pool *pool, const char *url)
{
    char *host = NULL;
    if (url)
        g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return pool_take(pool, host) ?: "";
}

/* Any web page can point a name of its own at 127.0.0.1, and so read what trusts loopback. */
static bool has_known_host(Pool *pool, struct MHD_Connection *connection, const Config *config)
{
    const char *header = listener_header(connection, "Host");
    const char *host = host_of(pool, pool_printf(pool, "http://%s", header ?: ""));
    if (g_hostname_is_ip_address(host) &&
        (g_str_has_prefix(host, "127.") || g_str_equal(host, "::1")))
        return true;
    return *host && (g_ascii_strcasecmp(host, "localhost") == 0 ||
                     g_ascii_strcasecmp(host, host_of(pool, config->dashboard.url)) == 0);
}

static Reply answer_metrics(Pool *pool, const Site *site, const Config *config)
{
    g_autoptr(GError) error = NULL;
    const char *text = metrics_render(pool, site, config, &error);
    if (text)
        return (Reply){ MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text };
    log_error("dashboard: %s", error->message);
    return plain(MHD_HTTP_SERVICE_UNAVAILABLE, "the database cannot be read; see the log\n");
}

static Reply route(Pool *pool, const Site *site, const Config *config,
                   struct MHD_Connection *connection, const char *method, const char *path)
{
    const char *password = config->dashboard.password.value;
    if (password && !has_password(pool, connection, password))
        return plain(MHD_HTTP_UNAUTHORIZED, "give dashboard.password, with any user name\n");
    if (!password && !config->dashboard.is_public && !has_known_host(pool, connection, config))
        return plain(MHD_HTTP_FORBIDDEN,
                     "the Host header is neither loopback nor that of dashboard.url\n");
    if (!g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
        return plain(MHD_HTTP_METHOD_NOT_ALLOWED, "the dashboard is read-only; use GET\n");
    if (g_str_equal(path, "/metrics"))
        return answer_metrics(pool, site, config);
    return plain(MHD_HTTP_NOT_FOUND, "not found\n");
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  G_GNUC_UNUSED const char *version,
                                  G_GNUC_UNUSED const char *piece, G_GNUC_UNUSED size_t *size,
                                  G_GNUC_UNUSED void **request)
{
    Site *site = context;
    g_autoptr(Pool) pool = pool_new();
    Reply reply = route(pool, site, site_enter(site), connection, method, path);
    site_leave(site);
    return send_reply(connection, reply);
}

Dashboard *dashboard_start(Site *site, GError **error)
{
    const Address *address = &site->config->dashboard.listen;
    g_autofree Dashboard *dashboard = g_new0(Dashboard, 1);
    if (address->host) {
        dashboard->daemon = listener_start(address, "dashboard",
                                           (ListenerHandlers){ on_request, NULL, site }, error);
        if (!dashboard->daemon)
            return NULL;
    }
    return g_steal_pointer(&dashboard);
}

void dashboard_stop(Dashboard *dashboard)
{
    if (dashboard && dashboard->daemon)
        MHD_stop_daemon(dashboard->daemon);
    g_free(dashboard);
}
