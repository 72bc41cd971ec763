/* Where a pull request stands, what it waits for since when, and why it leaves a merge queue. */
#include "bot/report/views.h"
#include "tests/rules/rules.h"
#include "tests/rules/scene_branch.h"
#include "tests/rules/scene_world.h"

#define QUEUE "merge: {policy: always, queue: {}}"
#define READY all_pass(), approve(REVIEWER)
#define OBJECT review(ADMIN, REVIEW_CHANGES_REQUESTED, "")

static void stands(const char *standing, const char *awaits)
{
    const char *has = view_standing(scene.pull.standing), *waits = VIEW_AWAITS[scene.pull.awaits];
    scene_expect(text_equal(has, standing) && text_equal(waits, awaits),
                 "it should be %s and wait for \"%s\", and is %s and waits for \"%s\"", standing,
                 awaits, has, waits);
}

/* Steps take a few seconds each. */
static void has_waited_minutes(int minutes)
{
    int64_t waited = (scene.now_ms - scene.pull.awaits_since_ms) / MINUTE_MS;
    scene_expect(waited == minutes, "it should have waited %d minutes, and has waited %d", minutes,
                 (int)waited);
}

static void left(Leaving cause, const char *detail)
{
    is_in_line(false);
    scene_expect(scene.departure.cause == cause && text_equal(scene.departure.detail, detail),
                 "it should have left for cause %d, and has for %d (%s)", cause,
                 scene.departure.cause, scene.departure.detail ?: "");
}

static void before_a_verdict(void)
{
    RULE("a stranger's waits for inspection", OUTSIDER, "", stands("uninspected", "inspection"));
    RULE("but not while it is a draft", OUTSIDER, "", set_draft(true), stands("held", "author"));
    RULE("builds wait for machines", MAINTAINER, "", wait_s(5), ends("gcc", VERDICT_PASSED),
         stands("running", "machines"));
    RULE("and so do paused ones", OUTSIDER, "", pause_builds(NULL),
         label(LABEL_INSPECTED, MAINTAINER), stands("waiting", "machines"));
    RULE("a hold is the author's to lift", MAINTAINER, "", label(LABEL_WIP, MAINTAINER), push(),
         stands("held", "author"));
    RULE("a conflict is the author's", MAINTAINER, "", conflicts(true), push(),
         stands("conflict", "author"));
    RULE("so is a failure, before the other jobs have ended", MAINTAINER, "",
         ends("gcc", VERDICT_FAILED), stands("failed", "author"));
    RULE("an error is not", MAINTAINER, "jobs: [gcc]", ends("gcc", VERDICT_ERROR),
         stands("error", "machines"), label(LABEL_WIP, MAINTAINER), stands("held", "author"));
    BRANCH_RULE("nor is a failure that the target shares", "branch_runs: {when: always}",
                tip_fails("gcc", "a"), pull_fails("gcc", "a"), stands("target_broken", "machines"));
    RULE("a cancelled run needs a retest", MAINTAINER, "", comment(MAINTAINER, "/cancel"),
         stands("cancelled", "author"));
    RULE("an uncovered target waits for nothing", MAINTAINER, "branches: [develop, main]",
         retarget("other"), stands("untested", ""));
    RULE("a closed one is not a merged one", MAINTAINER, "", close_pull(), stands("closed", ""));
}

static void after_a_pass(void)
{
    RULE("a pass waits for approval, and then for the merge", MAINTAINER, "", all_pass(),
         stands("unapproved", "approval"), approve(REVIEWER), stands("ready", "merge"));
    RULE("requested changes are the author's to make, and then the reviewer's to see", MAINTAINER,
         "", all_pass(), OBJECT, stands("changes_requested", "author"), push(), all_pass(),
         stands("unapproved", "approval"));
    RULE("a stale pass is not ready", MAINTAINER, "merge: {stale_after: 1h}", READY, wait_s(3700),
         stands("stale", "author"));
    RULE("a missing label is named", MAINTAINER, "merge: {policy: label}", READY,
         stands("ready", "merge"), reason_is("add the label AT: AUTOMERGE"));
    RULE("a failed check of another system is the author's", MAINTAINER,
         "merge: {policy: always, require: [format]}", READY, stands("ready", "merge"),
         check_is("format", CHECK_FAILED), stands("failed", "author"));
    RULE("a refused merge shows", MAINTAINER, "merge: {policy: always}",
         merge_calls_end_in(MERGE_REFUSED, "no"), READY, stands("merge_refused", "merge"));
    RULE("a merged one waits for nothing", MAINTAINER, "merge: {policy: always}", READY,
         stands("merged", ""));
}

static void how_long(void)
{
    RULE("a comment does not restart a wait", OUTSIDER, "", wait_s(600), comment(STRANGER, "+1"),
         has_waited_minutes(11));
    RULE("nor does a push that needs inspecting too", OUTSIDER, "", wait_s(600), push(),
         has_waited_minutes(11));
    RULE("another kind of wait does", MAINTAINER, "", wait_s(600), all_pass(),
         has_waited_minutes(0));
    RULE("a failed read does not", MAINTAINER, "", READY, wait_s(600), breaks(ASK_REVIEWS),
         comment(STRANGER, "+1"), stands("ready", "merge"), has_waited_minutes(10));
    RULE("nor a moved target that still conflicts", MAINTAINER, "", conflicts(true), push(),
         wait_s(600), target_moves(), stands("conflict", "author"), has_waited_minutes(10));
}

static void leaving_a_queue(void)
{
    RULE("a push", MAINTAINER, QUEUE, READY, stands("in_merge_queue", "merge"), push(),
         left(LEFT_PUSHED, NULL));
    RULE("a retarget", MAINTAINER, QUEUE, READY, retarget("release"), left(LEFT_RETARGETED, NULL));
    RULE("a close", MAINTAINER, QUEUE, READY, close_pull(), left(LEFT_CLOSED, NULL));
    RULE("a hold", MAINTAINER, QUEUE, READY, label(LABEL_WIP, MAINTAINER), left(LEFT_HELD, NULL));
    RULE("an objection", MAINTAINER, QUEUE, READY, OBJECT, left(LEFT_UNAPPROVED, NULL));
    RULE("a retest", MAINTAINER, QUEUE, READY, comment(MAINTAINER, "/retest all"),
         left(LEFT_RETESTED, NULL));
    RULE("a lost label", MAINTAINER, "merge: {policy: label, queue: {}}", READY,
         label(LABEL_AUTOMERGE, MAINTAINER), unlabel(LABEL_AUTOMERGE, MAINTAINER),
         left(LEFT_UNLABELLED, NULL));
    RULE("a failed check", MAINTAINER, "merge: {policy: always, queue: {}, require: [format]}",
         check_is("format", CHECK_PASSED), READY, check_is("format", CHECK_FAILED),
         left(LEFT_FOR_CHECK, "format"));
    RULE("an ejection", MAINTAINER, QUEUE, READY, queue_says(ENTRY_CONFLICTING, "It conflicts"),
         left(LEFT_EJECTED, "It conflicts"), stands("ejected", "author"));
    RULE("a refusal", MAINTAINER, QUEUE, READY, merge_calls_end_in(MERGE_REFUSED, "no"),
         queue_says(ENTRY_LANDING, "Passed"), left(LEFT_REFUSED, "no"));
    RULE("the queue is turned off", MAINTAINER, QUEUE, READY, configure(""),
         left(LEFT_UNCONFIGURED, NULL));
    RULE("the repository is removed", MAINTAINER, QUEUE, READY, repository_is_removed(),
         left(LEFT_UNCONFIGURED, NULL));
}

void rules_of_standing(void)
{
    before_a_verdict();
    after_a_pass();
    how_long();
    leaving_a_queue();
}
