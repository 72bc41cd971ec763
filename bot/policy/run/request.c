/* What a build is sent. Jenkins drops undeclared parameters without a word, and a job that never
 * got the SHA would pass on some other commit; so everything is checked before the trigger. */
#include "base/text.h"
#include "bot/policy/run/build.h"

typedef struct {
    Cause cause;
    const char *detail;
} Objection;

static const Declared *find_declared(const List *declared, const char *name)
{
    LIST_EACH (const Declared, parameter, declared)
        if (text_equal(parameter->name, name))
            return parameter;
    return NULL;
}

/* The value as Jenkins will show it, or NULL if Jenkins would refuse or misread it. */
static const char *acceptable_value(const Declared *parameter, const char *value)
{
    if (parameter->is_boolean) /* Jenkins reads "1" and "yes" as false. */
        return !g_ascii_strcasecmp(value, "true")    ? "true"
               : !g_ascii_strcasecmp(value, "false") ? "false"
                                                     : NULL;
    return !list_size(parameter->choices) || list_has(parameter->choices, value) ? value : NULL;
}

static Objection compose(Pool *pool, Build *build, const Job *job, const List *declared)
{
    if (text_is_set(job->same_as))
        return (Objection){ CAUSE_SAME_REQUEST, job->same_as };
    LIST_EACH (const Pair, pair, job->parameters)
        if (!find_declared(declared, pair->name))
            return (Objection){ CAUSE_UNDECLARED, pair->name };

    List *form = pool_list(pool), *sent = pool_list(pool), *defaults = pool_list(pool);
    bool carries_head = false;
    LIST_EACH (const Declared, parameter, declared) {
        const char *name = parameter->name;
        const char *value = pairs_get(job->parameters, name) ?: pairs_get(job->offered, name);
        if (text_equal(name, BUILD_MARKER_PARAMETER))
            value = build->marker;
        if (!value) {
            if (parameter->default_value && !parameter->is_password)
                pairs_set(pool, defaults, name, parameter->default_value);
            continue;
        }
        if (list_has(job->unsafe, name))
            return (Objection){ CAUSE_UNSAFE_VALUE, name };
        value = acceptable_value(parameter, value);
        if (!value)
            return (Objection){ CAUSE_BAD_VALUE, name };
        pairs_set(pool, form, name, value);
        pairs_set(pool, sent, name, parameter->is_password ? BUILD_BLANKED : value);
        carries_head |= !parameter->is_hidden && list_has(job->carriers, name);
    }
    if (!carries_head)
        return (Objection){ CAUSE_HEAD_NOT_SENT, list_at(job->carriers, 0) };
    build->form = form;
    build->sent = sent;
    build->defaults = defaults;
    return (Objection){ CAUSE_NONE };
}

/* GitHub refuses an input that the workflow does not declare, and does not list those that it does.
 * So a workflow gets its own parameters and no others; its branch tells it the commit. */
static Objection compose_inputs(Pool *pool, Build *build, const Job *job)
{
    build->form = pool_list(pool);
    List *sent = pool_list(pool);
    LIST_EACH (const Pair, pair, job->parameters) {
        if (list_has(job->unsafe, pair->name))
            return (Objection){ CAUSE_UNSAFE_VALUE, pair->name };
        pairs_set(pool, build->form, pair->name, pair->value);
        pairs_set(pool, sent, pair->name,
                  build_name_suggests_password(pair->name) ? BUILD_BLANKED : pair->value);
    }
    build->sent = sent;
    return (Objection){ CAUSE_NONE };
}

bool build_compose(Pool *pool, Build *build, const Job *job, const List *declared, int64_t now_ms)
{
    Objection objection = kind_traits(build->kind)->on_jenkins ? compose(pool, build, job, declared)
                                                               : compose_inputs(pool, build, job);
    if (objection.cause == CAUSE_NONE)
        return true;
    build->sent = build->form = NULL;
    build_conclude(build, VERDICT_ERROR, objection.cause, objection.detail, now_ms);
    return false;
}

void build_blank_passwords(Pool *pool, Build *build, const List *names)
{
    List *sent = pool_list(pool);
    LIST_EACH (const Pair, pair, build->sent)
        pairs_set(pool, sent, pair->name,
                  list_has(names, pair->name) ? BUILD_BLANKED : pair->value);
    build->sent = sent;
}

List *build_passwords(Pool *pool, const Build *build, const Job *job)
{
    List *values = pool_list(pool);
    LIST_EACH (const Pair, pair, job->parameters)
        /* The commit is no secret, wherever it is sent. */
        if (text_equal(pairs_get(build->sent, pair->name), BUILD_BLANKED) &&
            !list_has(job->carriers, pair->name))
            list_add(values, pair->value);
    return values;
}

bool build_name_suggests_password(const char *name)
{
    return g_regex_match_simple("(passw(or)?d|passphrase|secret|token|api_?key|(^|[_.-])pass)$",
                                name, G_REGEX_CASELESS, 0);
}

/* A job may be set to trim its strings. */
static bool values_agree(const char *ours, const char *theirs)
{
    if (strcmp(ours, theirs) == 0)
        return true;
    g_autofree char *trimmed = g_strstrip(g_strdup(ours));
    return strcmp(trimmed, theirs) == 0;
}

/* Hidden values cannot be compared. */
static bool all_agree(const List *ours, const List *theirs)
{
    LIST_EACH (const Pair, pair, ours) {
        const char *value = pairs_get(theirs, pair->name);
        if (value && !values_agree(pair->value, value))
            return false;
    }
    return true;
}

bool build_was_sent(const Build *build, const List *parameters)
{
    LIST_EACH (const Pair, pair, build->sent)
        if (strstr(pair->value, build->head.hex) && pairs_get(parameters, pair->name))
            return all_agree(build->sent, parameters);
    return false;
}

bool build_is_request(const Build *build, const List *parameters)
{
    return build_was_sent(build, parameters) && all_agree(build->defaults, parameters);
}

const char *build_request_key(Pool *pool, const Build *build)
{
    GString *key = g_string_new(NULL);
    LIST_EACH (const Pair, pair, build->sent) {
        g_autofree char *trimmed = g_strstrip(g_strdup(pair->value));
        g_string_append_printf(key, "%s=%zu:%s", pair->name, strlen(trimmed), trimmed);
    }
    return pool_take(pool, g_string_free(key, FALSE));
}
