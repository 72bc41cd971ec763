/* Reading a job, and asking it for a build. */
#include "jenkins/private.h"

const JenkinsJob *jenkins_job(JenkinsClient *jenkins, Pool *pool, const char *job, GError **error)
{
    const char *session = NULL;
    g_autoptr(json_t) reply =
        jenkins_get(jenkins, pool, jenkins_path(pool, job, 0), jenkins_job_tree, &session, error);
    JenkinsJob *found = reply ? jenkins_parse_job(pool, reply, error) : NULL;
    if (!found) {
        jenkins_name_request(error, "reading the job %s", job);
        return NULL;
    }
    found->session = session;
    jenkins_note_next_number(jenkins, job, found->next_number);
    return found;
}

bool jenkins_trigger(JenkinsClient *jenkins, const char *job, const List *parameters,
                     int64_t *queue_id, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const char *path = pool_printf(pool, "%s%s?delay=0sec", jenkins_path(pool, job, 0),
                                   list_size(parameters) ? "buildWithParameters" : "build");
    const char *form = jenkins_form(pool, parameters, error);
    const HttpResponse *response = form ? jenkins_post(jenkins, pool, path, form, error) : NULL;
    return (response && jenkins_response_queue_id(response, job, queue_id, error)) ||
           jenkins_name_request(error, "starting %s", job);
}
