#include "bot/web/listener.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"

enum {
    MOST_CONNECTIONS = 512,
    CLOSING_CONNECTIONS = 64, /* Room for those that have been told to go. */
    IDLE_TIMEOUT_S = 10,
};

struct Listener {
    struct MHD_Daemon *daemon;
    GQueue connections; /* Oldest first. Used only by the daemon's thread. */
};

/* A client that sends a byte now and then never times out. So that such clients cannot take every
 * place, the oldest connection makes way for a new one. */
static void on_connection(void *context, struct MHD_Connection *connection,
                          G_GNUC_UNUSED void **own, enum MHD_ConnectionNotificationCode code)
{
    GQueue *connections = &((Listener *)context)->connections;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_queue_remove(connections, connection);
        return;
    }
    g_queue_push_tail(connections, connection);
    if (connections->length > MOST_CONNECTIONS) {
        struct MHD_Connection *oldest = g_queue_pop_head(connections);
        shutdown(MHD_get_connection_info(oldest, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                 SHUT_RDWR);
    }
}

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

Listener *listener_start(const Address *address, const char *what, ListenerHandlers handlers,
                         GError **error)
{
    int fd = open_socket(address, error);
    if (fd < 0)
        return NULL;
    g_autofree Listener *listener = g_new0(Listener, 1);
    struct MHD_OptionItem options[] = {
        { MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, listener },
        { MHD_OPTION_LISTEN_SOCKET, fd, NULL },
        { MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS + CLOSING_CONNECTIONS, NULL },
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
    listener->daemon = daemon;
    return g_steal_pointer(&listener);
}

void listener_stop(Listener *listener)
{
    MHD_stop_daemon(listener->daemon);
    g_queue_clear(&listener->connections);
    g_free(listener);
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
