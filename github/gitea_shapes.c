/* From Gitea's JSON to our structs, where GitHub's shapes do not fit. */
#include "base/clock.h"
#include "base/text.h"
#include "github/gitea.h"

/* The body is JSON within JSON. Its last commit is the new head, whether forced or not. */
static Sha pushed_head(const char *body)
{
    g_autoptr(json_t) push = json_parse(body, strlen(body), NULL);
    const json_t *commits = json_at(push, "commit_ids");
    const char *last = json_string_value(json_array_get(commits, json_array_size(commits) - 1));
    Sha head;
    return last && sha_parse(last, &head) ? head : (Sha){ 0 };
}

static bool take_event(GithubHarvest *harvest, const json_t *object)
{
    static const struct {
        const char *type;
        const char *body; /* NULL: any. */
        GithubEventKind kind;
    } kinds[] = {
        { "label", "1", GITHUB_EVENT_LABELED },
        { "label", NULL, GITHUB_EVENT_UNLABELED },
        { "pull_push", NULL, GITHUB_EVENT_PUSH_LOGGED },
        { "reopen", NULL, GITHUB_EVENT_REOPENED },
        { "change_target_branch", NULL, GITHUB_EVENT_RETARGETED },
    };

    const char *type = json_text(object, "type");
    const char *body = json_text(object, "body");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!text_equal(type, kinds[i].type) || (kinds[i].body && !text_equal(body, kinds[i].body)))
            continue;
        GithubEvent event = {
            .id = json_int(object, "id"),
            .kind = kinds[i].kind,
            .actor = github_user_of(harvest->pool, json_at(object, "user")),
            .label = json_copy_text(harvest->pool, object, "label.name"),
            .created_at_s = clock_parse_s(json_text(object, "created_at")),
        };
        if (event.kind == GITHUB_EVENT_PUSH_LOGGED)
            event.commit = pushed_head(body);
        KEEP(harvest, event);
        return event.id > 0 && event.created_at_s;
    }
    return *type != '\0';
}

const GithubShape gitea_event_shape = {
    "timeline entry",
    "id type body user.id user.login label.name created_at",
    take_event,
};

/* Gitea tells names apart by letter case. The bot, like GitHub, does not. */
static bool take_named(GithubHarvest *harvest, const json_t *object)
{
    GiteaNamed named = { json_int(object, "id"), json_copy_text(harvest->pool, object, "name") };
    if (g_ascii_strcasecmp(named.name, harvest->context) == 0)
        KEEP(harvest, named);
    return named.id > 0;
}

const GithubShape gitea_label_shape = { "label", "id name", take_named };
const GithubShape gitea_team_shape = { "team", "id name", take_named, .is_paged_by_gitea = true };

static bool take_ref(GithubHarvest *harvest, const json_t *object)
{
    Sha tip;
    if (!sha_parse(json_text(object, "object.sha"), &tip))
        return false;
    if (text_equal(json_text(object, "ref"), harvest->context))
        KEEP(harvest, tip);
    return true;
}

const GithubShape gitea_ref_shape = { "branch", "ref object.sha", take_ref };

static bool take_status(GithubHarvest *harvest, const json_t *object)
{
    if (!text_equal(json_text(object, "context"), harvest->context))
        return true;
    GiteaStatus status = {
        .id = json_int(object, "id"),
        .status.context = harvest->context,
        .status.state = json_copy_text(harvest->pool, object, "status"),
        .status.description = json_copy_text(harvest->pool, object, "description"),
        .status.target_url = json_copy_text(harvest->pool, object, "target_url"),
    };
    KEEP(harvest, status);
    return status.id > 0;
}

const GithubShape gitea_status_shape = {
    "status",
    "id context status description target_url",
    take_status,
};
