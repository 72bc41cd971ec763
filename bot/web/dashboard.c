#include "bot/web/dashboard.h"

#include <openssl/crypto.h>

#include "base/error.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "bot/web/api/api.h"
#include "bot/web/assets.h"
#include "bot/web/listener.h"
#include "bot/web/metrics.h"
#include "bot/web/readiness.h"

enum {
    LONGEST_ERROR = 300
};

struct Dashboard {
    Listener *listener;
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

static Reply answer_readiness(Pool *pool, const Site *site)
{
    const List *problems = health_problems(site->health, pool);
    return problems->len ? plain(MHD_HTTP_SERVICE_UNAVAILABLE,
                                 pool_printf(pool, "%s\n", readiness_in_full(pool, problems)))
                         : plain(MHD_HTTP_OK, "ready\n");
}

static enum MHD_Result add_parameter(void *query, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                     const char *name, const char *value)
{
    if (*name)
        list_add(query, g_memdup2(&(Pair){ name, value ?: "" }, sizeof(Pair)));
    return MHD_YES;
}

static Reply answer_api(Pool *pool, const Site *site, const Config *config,
                        struct MHD_Connection *connection, const char *path)
{
    g_autoptr(GPtrArray) query = g_ptr_array_new_with_free_func(g_free);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, query);
    g_autoptr(GError) error = NULL;
    Reply reply = { MHD_HTTP_OK, "application/json",
                    api_answer(pool, site, config, path, query, &error) };
    if (reply.body)
        return reply;

    reply.status = error_is(error, ERROR_NOT_FOUND) ? MHD_HTTP_NOT_FOUND
                   : error_is(error, ERROR_INVALID) ? MHD_HTTP_BAD_REQUEST
                                                    : MHD_HTTP_SERVICE_UNAVAILABLE;
    g_autofree char *message = text_line(error->message, LONGEST_ERROR);
    if (reply.status == MHD_HTTP_SERVICE_UNAVAILABLE)
        log_error("dashboard: %s", message);
    g_autoptr(json_t) body = json_pack("{ss}", "error", message);
    reply.body = json_print(pool, body);
    return reply;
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
    if (g_str_equal(path, "/readyz"))
        return answer_readiness(pool, site);
    if (g_str_equal(path, "/metrics"))
        return answer_metrics(pool, site, config);
    if (g_str_has_prefix(path, API_PREFIX))
        return answer_api(pool, site, config, connection, path + strlen(API_PREFIX));
    const Asset *asset = asset_find(path);
    return asset ? (Reply){ MHD_HTTP_OK, asset->type, asset->text }
                 : plain(MHD_HTTP_NOT_FOUND, "not found\n");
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
        dashboard->listener = listener_start(address, "dashboard",
                                             (ListenerHandlers){ on_request, NULL, site }, error);
        if (!dashboard->listener)
            return NULL;
    }
    return g_steal_pointer(&dashboard);
}

void dashboard_stop(Dashboard *dashboard)
{
    if (dashboard && dashboard->listener)
        listener_stop(dashboard->listener);
    g_free(dashboard);
}
