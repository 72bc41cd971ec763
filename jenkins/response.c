/* What a response means. The status decides: error bodies are HTML, and may name hosts. */
#include "jenkins/private.h"

static const char *cause_of(int status)
{
    static const struct {
        int status;
        const char *cause;
    } causes[] = {
        { 401, "the user name or API token was rejected" },
        { 404, "it does not exist, or the bot's user lacks the Job/Read permission" },
        { 407, "the proxy wants credentials" },
        { 409, "the job is disabled" },
        { 413, "the request is too large for Jenkins or its proxy" },
        { 429, "Jenkins or its proxy asks for fewer requests" },
        { 500, "Jenkins met an error, which its own log explains" },
        { 502, "the proxy cannot reach Jenkins" },
        { 503, "Jenkins is down or restarting" },
        { 504, "the proxy gave up waiting for Jenkins" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        if (status == causes[i].status)
            return causes[i].cause;
    if (status < 400)
        return "not the reply that Jenkins gives; check its URL, and that no login page is in the "
               "way";
    return "the request was not accepted";
}

static ErrorCode code_of(int status, bool is_write)
{
    if (status == 403)
        return ERROR_DENIED;
    if (status == 404)
        return ERROR_NOT_FOUND;
    if (status == 401 || status == 407 || status == 408 || status == 429)
        return ERROR_UNAVAILABLE;
    if (status / 100 == 4)
        return ERROR_REFUSED;
    /* A redirect that we did not expect comes from something in front of Jenkins; but 303 is how
     * Jenkins itself says that it merged a request. */
    bool turned_away = status / 100 == 3 && status != 303;
    return is_write && !turned_away ? ERROR_UNCLEAR : ERROR_UNAVAILABLE;
}

bool jenkins_response_fail(const HttpResponse *response, bool is_write, const char *permission,
                           GError **error)
{
    int status = response->status;
    ErrorCode code = code_of(status, is_write);
    if (code != ERROR_DENIED)
        return error_set(error, code, "HTTP %d: %s", status, cause_of(status));
    if (strstr(response->body, "No valid crumb"))
        return error_set(error, code, "HTTP 403: the bot needs an API token, not a password");
    return error_set(error, code, "HTTP 403: give the bot's user the %s permission", permission);
}

json_t *jenkins_response_json(const HttpResponse *response, GError **error)
{
    static const char json_type[] = "application/json";
    const char *type = http_header(response, "content-type") ?: "";
    if (response->status != 200 || g_ascii_strncasecmp(type, json_type, strlen(json_type)) != 0) {
        jenkins_response_fail(response, false, "Overall/Read and Job/Read", error);
        return NULL;
    }

    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) reply = json_parse(response->body, response->size, &problem);
    if (json_is_object(reply))
        return g_steal_pointer(&reply);
    if (error_is(problem, ERROR_TOO_LARGE))
        g_propagate_error(error, g_steal_pointer(&problem));
    else /* The parser's own message would quote the reply. */
        error_set(error, ERROR_UNAVAILABLE, "the reply is not a JSON object");
    return NULL;
}

bool jenkins_response_queue_id(const HttpResponse *response, const char *job, int64_t *queue_id,
                               GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const char *location = http_header(response, "location");
    int status = response->status;
    if (status == 201 || status == 303) {
        *queue_id = jenkins_url_item(pool, location);
        return *queue_id ||
               error_set(error, ERROR_UNCLEAR, "HTTP %d: the reply names no queue item", status);
    }
    /* Jenkins finds a job whatever the case of its name, and answers with the true one. */
    if (status == 302 && g_ascii_strcasecmp(jenkins_url_job(pool, location), job) == 0)
        return error_set(error, ERROR_REFUSED,
                         "HTTP 302: a plugin kept the build out of the queue");
    if (status == 400)
        return error_set(error, ERROR_REFUSED,
                         "HTTP 400: the job's parameters are not those that were sent");
    return jenkins_response_fail(response, true, "Job/Build", error);
}
