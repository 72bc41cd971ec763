#include "bot/web/listener.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"

enum {
    MOST_CONNECTIONS = 512,
    IDLE_TIMEOUT_S = 10,
};

static char *address_text(const char *host, int port)
{
    return g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
}

/* We bind the socket ourselves, since libmicrohttpd does not say why it could not. */
static int open_socket(const Address *address, GError **error)
{
    g_autofree char *port = g_strdup_printf("%d", address->port);
    g_autofree char *name = address_text(address->host, address->port);
    struct addrinfo hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                              .ai_socktype = SOCK_STREAM };
    struct addrinfo *found = NULL;
    int problem = getaddrinfo(address->host, port, &hints, &found);
    if (problem) {
        error_set(error, ERROR_LOCAL, "cannot listen on %s: %s", name, gai_strerror(problem));
        return -1;
    }
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
        bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN)) {
        error_set(error, ERROR_LOCAL, "cannot listen on %s: %s", name, g_strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

struct MHD_Daemon *listener_start(const Address *address, const char *what,
                                  ListenerHandlers handlers, GError **error)
{
    int fd = open_socket(address, error);
    if (fd < 0)
        return NULL;
    struct MHD_OptionItem options[] = {
        { MHD_OPTION_LISTEN_SOCKET, fd, NULL },
        { MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL },
        { MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL },
        { MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)handlers.on_completed, handlers.context },
        { MHD_OPTION_END, 0, NULL },
    };
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        handlers.on_request, handlers.context, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!daemon) {
        error_set(error, ERROR_LOCAL, "cannot start the HTTP server");
        return NULL;
    }
    g_autofree char *name =
        address_text(address->host, MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    log_info("%s on http://%s", what, name);
    return daemon;
}

enum MHD_Result listener_say(struct MHD_Connection *connection, unsigned status, const char *text)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(line), line, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Content-Type", "text/plain; charset=utf-8");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

const char *listener_header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}
