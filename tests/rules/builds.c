/* build_decide: a build, what was seen of it, and what follows.
 *
 * The outcome is told as: the state, what it waits for, the verdict with its cause, the clocks and
 * counts that are not 0, and after "->" what is to be done. Times are in seconds. The queue_timeout
 * is 3 hours, the timeout is 1, and a poll comes every 5 seconds. */
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "bot/policy/run/build.h"
#include "bot/policy/run/build_branch.h"
#include "tests/rules/rules.h"

#define NOW_MS (100 * HOUR_MS)
#define S(seconds) ((seconds)*SECOND_MS)
#define AGO(seconds) (NOW_MS - S(seconds))
#define HOUR 3600

typedef struct {
    const char *name;
    Build build;
    Observation seen;
    const char *outcome;
} Row;

static const List some = { .len = 1 }; /* A handle, or doubles: only the back end looks inside. */
static const PushTask pushed = { .wanted = { HEAD_1 }, .pushed_ms = 1 },
                      unpushed = { .wanted = { HEAD_1 }, .due_at = 1 },
                      rejected = { .wanted = { HEAD_1 }, .error = "protected" },
                      moved_on = { .wanted = { HEAD_2 }, .pushed_ms = 1 };
static const BuildBranch own_pushed = { .is_wanted = true }, own_due = { .due_at = 1 },
                         own_failing = { .due_at = 1, .failures = 1, .error = "503" },
                         own_rejected = { .error = "protected" };

/* clang-format off */
#define BRANCH .kind = KIND_MULTIBRANCH
#define DISPATCH .kind = KIND_DISPATCH
#define ASKED DISPATCH, .has_asked_for_branch = true, .wait = WAIT_BRANCH
#define ON_BRANCH(ago) DISPATCH, .has_asked_for_branch = true, .branch_pushed_ms = AGO(ago)
#define NO_BRANCH SEEN_ERROR, .cause = CAUSE_NO_BRANCH
#define UNWANTED .wish = WISH_STOP
#define POSTING(ago) .state = BUILD_POSTING, .posted_ms = AGO(ago)
#define QUEUED(ago) .state = BUILD_QUEUED, .posted_ms = AGO(ago)
#define RUNNING(ago) .state = BUILD_RUNNING, .started_ms = AGO(ago), .build_number = 7
#define WAITED(seconds) .wait = WAIT_AGENT, .agent_wait_ms = S(seconds)
#define ABSENT(seconds) .absent_since_ms = AGO(seconds)
#define WATCHED(seconds) .state = BUILD_DONE, .verdict = VERDICT_CANCELLED, .watch_until_ms = NOW_MS + S(seconds)
#define CAN_TRIGGER .push = &pushed, .trigger_handle = &some
#define DISABLED SEEN_ERROR, .cause = CAUSE_JOB_DISABLED
#define OFFLINE .wait = WAIT_AGENT, .why = "offline", .is_stuck = true
#define PAUSED .is_covered_by_pause = true
#define SUCCESS VERDICT_PASSED, "SUCCESS"
#define FAILURE VERDICT_FAILED, "FAILURE"
#define ABORTED VERDICT_CANCELLED, "ABORTED"
#define ENDS(...) { SEEN_ENDED, .outcome = { __VA_ARGS__ } }
#define ENDS_UNREAD(...) { SEEN_ENDED, MORE_UNREAD, .outcome = { __VA_ARGS__ } }

static const Row rows[] = {
    /* Starting. */
    { "a waiting build waits", { 0 }, { SEEN_UNASKED }, "wanted" },
    { "and says so if the server is down", { 0 }, { SEEN_UNASKED, .wait = WAIT_SERVER }, "wanted server" },
    { "one that is no longer wanted is cancelled", { UNWANTED }, { SEEN_UNASKED }, "done cancelled" },
    { "a ready one is triggered", { .wait = WAIT_SLOT }, { SEEN_READY }, "posting posts=1 -> trigger" },
    { "a second trigger may make a double", { .posts = 1 }, { SEEN_READY }, "posting posts=2 watch=3600 -> trigger" },
    { "a busy job is waited for with no limit", { 0 }, { SEEN_BUSY, .wait = WAIT_QUEUE }, "wanted queue" },
    { "an accepted trigger", { POSTING(0) }, { SEEN_ACCEPTED }, "queued" },
    { "one with no reply", { POSTING(0) }, { SEEN_REPLY_LOST, .detail = "504" }, "posting (504)" },
    { "a refused one", { POSTING(0) }, { SEEN_ERROR, .cause = CAUSE_NOT_QUEUED, .detail = "302" }, "done error not-queued (302)" },
    { "an unwanted build has no error", { QUEUED(9), UNWANTED }, { SEEN_ERROR, .cause = CAUSE_LOST }, "done cancelled" },

    /* Disabled jobs, offline nodes and pauses. */
    { "a disabled job is waited for", { 0 }, { DISABLED }, "wanted disabled" },
    { "a trigger that it refuses does not count", { POSTING(0), .posts = 1 }, { DISABLED }, "wanted disabled" },
    { "nor does an item that it cancels", { QUEUED(9), .posts = 1 }, { DISABLED }, "wanted disabled" },
    { "or leaves with no build", { QUEUED(20), ABSENT(10), .posts = 1 }, { SEEN_ABSENT, .cause = CAUSE_JOB_DISABLED }, "wanted disabled" },
    { "an unwanted build does not wait for it", { QUEUED(9), UNWANTED }, { DISABLED }, "done cancelled" },
    { "once enabled, it waits for a slot like any other", { .wait = WAIT_DISABLED }, { SEEN_BUSY }, "wanted" },
    { "a branch's cancelled item is not pushed again", { QUEUED(9), BRANCH }, { DISABLED }, "queued disabled" },
    { "a disabled project is scanned, with no limit", { QUEUED(9 * HOUR), ABSENT(HOUR), BRANCH }, { SEEN_ABSENT, .wait = WAIT_DISABLED, .needs_scan = true, .push = &pushed }, "queued disabled paused=5 absent=3600 -> scan" },
    { "the server's reason is kept", { QUEUED(9) }, { SEEN_QUEUED, OFFLINE }, "queued agent stuck [offline]" },
    { "also for a Pipeline", { RUNNING(9) }, { SEEN_RUNNING, OFFLINE }, "running agent stuck [offline] agent=5" },
    { "until it gets an agent", { QUEUED(9), OFFLINE }, { SEEN_RUNNING }, "running" },
    { "a pause stops the clock in the queue", { QUEUED(3 * HOUR + 1) }, { SEEN_QUEUED, PAUSED }, "queued paused=5" },
    { "and in a wait for an agent", { RUNNING(4 * HOUR), WAITED(3 * HOUR) }, { SEEN_RUNNING, .wait = WAIT_AGENT, PAUSED }, "running agent agent=10800 paused=5" },
    { "but a build that hangs is still stopped", { RUNNING(HOUR + 1) }, { SEEN_RUNNING, PAUSED }, "running failed timeout -> stop" },
    { "a paused branch build does not follow a push", { BRANCH }, { SEEN_UNASKED, PAUSED, .push = &pushed }, "wanted" },
    { "nor is it triggered or given up", { QUEUED(9 * HOUR), ABSENT(HOUR), BRANCH }, { SEEN_ABSENT, PAUSED, CAN_TRIGGER }, "queued paused=5 absent=3600" },

    /* Lost replies and missing builds. */
    { "the trigger is found in the queue", { POSTING(9), ABSENT(5) }, { SEEN_QUEUED, .wait = WAIT_QUEUE }, "queued queue" },
    { "or running", { POSTING(9) }, { SEEN_RUNNING }, "running" },
    { "one miss proves nothing", { POSTING(HOUR) }, { SEEN_ABSENT }, "posting absent=0" },
    { "nor do two", { POSTING(9), ABSENT(9) }, { SEEN_ABSENT }, "posting absent=9" },
    { "then the older builds are searched", { POSTING(20), ABSENT(10) }, { SEEN_ABSENT, MORE_UNREAD }, "posting absent=10 -> examine" },
    { "to their end", { POSTING(HOUR), ABSENT(HOUR) }, { SEEN_ABSENT, MORE_DELAYED }, "posting absent=3600" },
    { "and then it is sent again", { POSTING(20), ABSENT(10), .posts = 2 }, { SEEN_ABSENT }, "wanted posts=2 watch=3600" },
    { "three times at most", { POSTING(20), ABSENT(10), .posts = 3, .detail = "504" }, { SEEN_ABSENT }, "done error not-queued (504) posts=3 watch=3600" },
    { "and only if it is still wanted", { POSTING(20), ABSENT(10), UNWANTED }, { SEEN_ABSENT }, "done cancelled watch=3600" },
    { "a build with no parameters yet may be it", { POSTING(99), ABSENT(99) }, { SEEN_ABSENT, .is_doubtful = true }, "posting absent=99" },
    { "but not for ever", { POSTING(100), ABSENT(100) }, { SEEN_ABSENT, .is_doubtful = true }, "wanted watch=3600" },
    { "a late trigger is taken up", { .posts = 1, .posted_ms = AGO(20) }, { SEEN_QUEUED }, "queued posts=1" },
    { "and waiting for it has no end", { .posts = 1 }, { SEEN_ABSENT }, "wanted posts=1" },
    { "an item that left no build", { QUEUED(20), ABSENT(10) }, { SEEN_ABSENT }, "done error lost" },
    { "one that a crash of the server lost", { QUEUED(20), ABSENT(10) }, { SEEN_ABSENT, .is_forgotten = true }, "wanted watch=3600" },
    { "a running build that is missed", { RUNNING(60), ABSENT(9) }, { SEEN_ABSENT }, "running absent=9" },
    { "and seen again", { RUNNING(60), ABSENT(9) }, { SEEN_RUNNING }, "running" },
    { "or discarded", { RUNNING(60), ABSENT(10) }, { SEEN_ABSENT }, "done error lost" },

    /* Outages. */
    { "an outage stops the clocks", { RUNNING(9 * HOUR), ABSENT(99) }, { SEEN_NO_ANSWER, .wait = WAIT_SERVER }, "running server paused=5" },
    { "one lost request changes no status", { QUEUED(9), .wait = WAIT_QUEUE }, { SEEN_NO_ANSWER }, "queued queue paused=5" },
    { "a waiting build has no clock", { 0 }, { SEEN_NO_ANSWER }, "wanted" },
    { "quieting down pauses the queue", { QUEUED(3 * HOUR + 5) }, { SEEN_QUEUED, .wait = WAIT_SERVER, .is_paused = true }, "queued server paused=5" },
    { "and a Pipeline", { RUNNING(HOUR + 5) }, { SEEN_RUNNING, .wait = WAIT_SERVER, .is_paused = true }, "running server paused=5" },
    { "an outage that hid the start spends no time", { QUEUED(2 * HOUR), .paused_ms = S(2 * HOUR) }, { SEEN_RUNNING, .started_ms = AGO(7000) }, "running paused=7000" },
    { "one before the start is not carried over", { QUEUED(2 * HOUR), .paused_ms = S(HOUR) }, { SEEN_RUNNING, .started_ms = NOW_MS }, "running" },
    { "a wait while the bot was down is no running time", { RUNNING(2 * HOUR), WAITED(60) }, { SEEN_RUNNING, .is_first_poll = true }, "running agent=60 paused=7140" },
    { "but running then is", { RUNNING(2 * HOUR) }, { SEEN_RUNNING, .is_first_poll = true }, "running failed timeout -> stop" },
    { "our clock was set forward", { RUNNING(7 * HOUR) }, { SEEN_RUNNING, .started_ms = S(1), .server_now_ms = S(1 + HOUR) }, "running paused=21600" },
    { "the server's was", { RUNNING(60) }, { SEEN_RUNNING, .started_ms = S(1), .server_now_ms = S(7 * HOUR) }, "running" },
    { "the two differ a little", { RUNNING(70) }, { SEEN_RUNNING, .started_ms = S(1), .server_now_ms = S(11) }, "running" },

    /* Time limits. */
    { "queued to the limit", { QUEUED(3 * HOUR) }, { SEEN_QUEUED }, "queued" },
    { "queued past it", { QUEUED(3 * HOUR + 1) }, { SEEN_QUEUED }, "queued error queue-timeout -> stop" },
    { "queued through an outage", { QUEUED(4 * HOUR), .paused_ms = S(HOUR) }, { SEEN_QUEUED }, "queued paused=3600" },
    { "running to the limit", { RUNNING(HOUR) }, { SEEN_RUNNING }, "running" },
    { "running past it", { RUNNING(HOUR + 1) }, { SEEN_RUNNING }, "running failed timeout -> stop" },
    { "but not on a mere hint", { RUNNING(HOUR + 1) }, { SEEN_RUNNING, .is_provisional = true }, "running" },
    { "running after a wait", { RUNNING(5 * HOUR), .agent_wait_ms = S(4 * HOUR) }, { SEEN_RUNNING }, "running agent=14400" },
    { "a wait for an agent is counted", { RUNNING(9 * HOUR), WAITED(3 * HOUR - 5) }, { SEEN_RUNNING, .wait = WAIT_AGENT }, "running agent agent=10800" },
    { "from the start at most", { RUNNING(2) }, { SEEN_RUNNING, .wait = WAIT_AGENT }, "running agent agent=2" },
    { "past the limit, its log is read", { RUNNING(4 * HOUR), WAITED(3 * HOUR) }, { SEEN_RUNNING, MORE_UNREAD, WAIT_AGENT }, "running agent agent=10805 -> examine" },
    { "and it is an error", { RUNNING(4 * HOUR), WAITED(3 * HOUR) }, { SEEN_RUNNING, .wait = WAIT_AGENT, .outcome = { SUCCESS } }, "running error queue-timeout agent=10805 -> stop" },
    { "unless a part has failed", { RUNNING(4 * HOUR), WAITED(3 * HOUR) }, { SEEN_RUNNING, .wait = WAIT_AGENT, .outcome = { .part_failed = true } }, "running failed part-failed agent=10805 -> stop" },
    { "or hung", { RUNNING(4 * HOUR), WAITED(3 * HOUR) }, { SEEN_RUNNING, .wait = WAIT_AGENT, .outcome = { .plugin_timed_out = true } }, "running failed part-failed agent=10805 -> stop" },
    { "or it has failed early", { RUNNING(4 * HOUR), WAITED(3 * HOUR) }, { SEEN_RUNNING, .wait = WAIT_AGENT, .outcome = { FAILURE } }, "running failed part-failed agent=10805 -> stop" },

    /* Results. */
    { "an early result is no verdict", { RUNNING(9) }, { SEEN_RUNNING, .outcome = { SUCCESS } }, "running" },
    { "nor is the first sight of one with no duration", { RUNNING(9) }, { SEEN_ENDED, .is_provisional = true, .outcome = { SUCCESS } }, "running" },
    { "the second is", { RUNNING(9), .ended_ms = AGO(5) }, { SEEN_ENDED, .is_provisional = true, .outcome = { SUCCESS } }, "done passed" },
    { "a pass", { RUNNING(9) }, ENDS_UNREAD(SUCCESS), "done passed" },
    { "one that was never seen running", { QUEUED(9) }, ENDS(SUCCESS), "done passed" },
    { "a failure", { RUNNING(9) }, ENDS_UNREAD(FAILURE), "done failed result (FAILURE)" },
    { "an unknown result", { RUNNING(9) }, ENDS(VERDICT_ERROR, "GREAT"), "done error result (GREAT)" },
    { "one that says nothing", { RUNNING(9) }, ENDS(VERDICT_NONE, "skipped"), "done error result (skipped)" },
    { "an end before the commit was looked up", { QUEUED(9), BRANCH }, { SEEN_ENDED, .cause = CAUSE_NO_REVISION, .outcome = { SUCCESS } }, "done error no-revision" },
    { "at once, since later polls go by its number", { QUEUED(9), BRANCH }, { SEEN_ENDED, .cause = CAUSE_NO_REVISION, .is_provisional = true, .outcome = { SUCCESS } }, "done error no-revision" },
    { "the first verdict stands", { RUNNING(9), .verdict = VERDICT_FAILED, .cause = CAUSE_TIMEOUT }, ENDS(SUCCESS), "done failed timeout" },
    { "an unwanted pass counts for nothing", { RUNNING(9), UNWANTED }, ENDS(SUCCESS), "done cancelled" },
    { "a person's abort", { RUNNING(9) }, ENDS_UNREAD(ABORTED, "ann"), "done error aborted (ann)" },
    { "even as a FAILURE", { RUNNING(9) }, ENDS(FAILURE, "ann"), "done error aborted (ann)" },
    { "but not one that came too late", { RUNNING(9) }, ENDS(SUCCESS, "ann"), "done passed" },
    { "an abort by nobody needs the log", { RUNNING(9) }, ENDS_UNREAD(ABORTED), "running -> examine" },
    { "but not a Pipeline's", { RUNNING(9) }, { SEEN_ENDED, MORE_UNREAD, .has_steps = true, .outcome = { ABORTED } }, "done error result (ABORTED)" },
    { "the verdict waits for the log", { RUNNING(200), .ended_ms = AGO(99) }, { SEEN_ENDED, MORE_DELAYED, .outcome = { ABORTED } }, "running" },
    { "and in the end goes without", { RUNNING(200), .ended_ms = AGO(100) }, { SEEN_ENDED, MORE_DELAYED, .outcome = { ABORTED } }, "done error result (ABORTED)" },
    { "a restart can fail any part", { RUNNING(9) }, ENDS(ABORTED, .part_failed = true), "done error result (ABORTED)" },
    { "a timeout step needs the log", { RUNNING(9) }, { SEEN_ENDED, MORE_UNREAD, .has_steps = true, .outcome = { FAILURE, .timed_out = true } }, "running -> examine" },
    { "and is a failure", { RUNNING(9) }, ENDS(ABORTED, .timed_out = true), "done failed own-timeout" },
    { "also if it ends in FAILURE", { RUNNING(9) }, ENDS(FAILURE, .timed_out = true), "done failed own-timeout" },
    { "not if a person aborts its cleanup", { RUNNING(9) }, ENDS(ABORTED, "ann", .timed_out = true), "done error aborted (ann)" },
    { "nor if the script caught it", { RUNNING(9) }, ENDS_UNREAD(SUCCESS, .timed_out = true), "done passed" },
    { "the plugin's timeout", { RUNNING(9) }, ENDS(ABORTED, .plugin_timed_out = true), "done failed own-timeout" },
    { "in one cell, while another waits", { RUNNING(9), WAITED(0) }, ENDS(ABORTED, .plugin_timed_out = true), "done failed own-timeout" },
    { "a timeout spent waiting", { RUNNING(9), WAITED(0) }, ENDS(FAILURE, .timed_out = true), "done error no-agent (FAILURE)" },
    { "which only the log shows", { RUNNING(9) }, ENDS(FAILURE, .timed_out = true, .awaited_agent = true), "done error no-agent (FAILURE)" },
    { "or which ended a moment before it", { RUNNING(70), .agent_wait_ms = S(60) }, { SEEN_ENDED, .duration_ms = S(69), .outcome = { ABORTED, .timed_out = true } }, "done error no-agent (ABORTED) agent=60" },
    { "but not well before", { RUNNING(70), .agent_wait_ms = S(60) }, { SEEN_ENDED, .duration_ms = S(70), .outcome = { ABORTED, .timed_out = true } }, "done failed own-timeout agent=60" },
    { "a cancelled wait", { RUNNING(9), WAITED(0) }, ENDS(ABORTED), "done error no-agent (ABORTED)" },
    { "one that a person ends needs the log", { RUNNING(9), WAITED(0) }, ENDS_UNREAD(ABORTED, "ann"), "running agent -> examine" },
    { "and says who", { RUNNING(9), WAITED(0) }, ENDS(ABORTED, "ann"), "done error aborted-waiting (ann)" },
    { "an agent and a failure since the last poll", { RUNNING(9), WAITED(0) }, ENDS_UNREAD(FAILURE), "done failed result (FAILURE)" },
    { "an agent and a pass since then", { RUNNING(9), WAITED(0) }, ENDS(SUCCESS), "done passed" },
    { "one branch failed and another timed out waiting", { RUNNING(9), WAITED(0) }, ENDS(ABORTED, .timed_out = true, .part_failed = true), "done failed part-failed" },
    { "or a person ended its wait", { RUNNING(9), WAITED(0) }, ENDS(ABORTED, "ann", .part_failed = true), "done failed part-failed" },

    /* Stopping. */
    { "an unwanted item is cancelled", { QUEUED(9), UNWANTED }, { SEEN_QUEUED }, "queued -> stop" },
    { "an unwanted build is stopped, whatever its age", { RUNNING(2 * HOUR), UNWANTED }, { SEEN_RUNNING }, "running -> stop" },
    { "a held one is not", { RUNNING(9), .wish = WISH_HOLD }, { SEEN_RUNNING }, "running" },
    { "a stop counts once it is heard", { RUNNING(9), UNWANTED }, { SEEN_STOP_HEARD }, "running stops=1" },
    { "it gets time to clean up", { RUNNING(200), UNWANTED, .stops = 1, .stopped_ms = AGO(149) }, { SEEN_RUNNING }, "running stops=1" },
    { "and is then asked again", { RUNNING(200), UNWANTED, .stops = 99, .stopped_ms = AGO(150) }, { SEEN_RUNNING }, "running stops=99 -> stop" },
    { "or left, where it takes no slot", { RUNNING(200), UNWANTED, .stops = 15 }, { SEEN_RUNNING, .pace.most_stops = 15 }, "done cancelled stops=15" },
    { "an item that starts as it is cancelled", { QUEUED(9), UNWANTED, .stops = 1, .stopped_ms = AGO(5) }, { SEEN_RUNNING }, "running -> stop" },
    { "another's attempt is not stopped", { RUNNING(9), UNWANTED }, { SEEN_NOT_OURS }, "done cancelled" },

    /* Doubles. */
    { "a restart of the server may bring one", { RUNNING(9) }, { SEEN_RUNNING, .may_get_double = true }, "running watch=3600" },
    { "one is stopped", { RUNNING(9), .watch_until_ms = NOW_MS }, { SEEN_RUNNING, .doubles = &some }, "running watch=0 -> stop doubles" },
    { "the watch lasts while the build lives", { RUNNING(60), .watch_until_ms = AGO(9) }, { SEEN_RUNNING }, "running watch=-9" },
    { "and for an hour after", { RUNNING(60), .watch_until_ms = AGO(9) }, ENDS(SUCCESS), "done passed watch=3600" },
    { "to the end of that hour", { WATCHED(0) }, { SEEN_ABSENT, .may_get_double = true }, "done cancelled watch=0" },
    { "and no longer", { WATCHED(-1) }, { SEEN_ABSENT }, "done cancelled" },
    { "unless one is still running", { WATCHED(-1) }, { SEEN_ABSENT, .doubles = &some }, "done cancelled watch=-1 -> stop doubles" },
    { "or the search is not through", { WATCHED(-1) }, { SEEN_ABSENT, .may_hide_double = true }, "done cancelled watch=-1" },
    { "or the server does not answer", { WATCHED(-1) }, { SEEN_NO_ANSWER }, "done cancelled watch=-1" },

    /* Builds that a push starts. */
    { "it waits for its push", { BRANCH }, { SEEN_UNASKED, .push = &unpushed }, "wanted branch" },
    { "of this very head", { BRANCH }, { SEEN_UNASKED, .push = &moved_on }, "wanted branch" },
    { "and is queued by it", { BRANCH }, { SEEN_UNASKED, .push = &pushed }, "queued branch" },
    { "not while it is held", { BRANCH, .wish = WISH_HOLD }, { SEEN_UNASKED, .push = &pushed }, "wanted" },
    { "nor before a retry is due", { BRANCH, .wanted_ms = NOW_MS + 1 }, { SEEN_UNASKED, .push = &pushed }, "wanted" },
    { "a rejected push", { BRANCH }, { SEEN_UNASKED, .push = &rejected }, "done error rejected (protected)" },
    { "which a held build will make again", { BRANCH, .wish = WISH_HOLD }, { SEEN_UNASKED, .push = &rejected }, "wanted" },
    { "the server gets time to start it", { QUEUED(119), BRANCH, ABSENT(119) }, { SEEN_ABSENT, CAN_TRIGGER }, "queued absent=119" },
    { "then its job is read", { QUEUED(120), BRANCH, ABSENT(120) }, { SEEN_ABSENT, MORE_UNREAD, .push = &pushed }, "queued absent=120 -> examine" },
    { "and triggered", { QUEUED(120), BRANCH, ABSENT(120) }, { SEEN_ABSENT, CAN_TRIGGER }, "posting posts=1 -> trigger" },
    { "a repeat is triggered at once", { QUEUED(0), BRANCH }, { SEEN_ABSENT, CAN_TRIGGER, .is_repeat = true }, "posting posts=1 -> trigger" },
    { "but only once", { QUEUED(9), BRANCH, .posts = 1 }, { SEEN_ABSENT, CAN_TRIGGER, .is_repeat = true }, "queued absent=0 posts=1" },
    { "unless its reply was lost", { POSTING(20), BRANCH, ABSENT(10), .posts = 1 }, { SEEN_ABSENT, CAN_TRIGGER }, "posting posts=2 watch=3600 -> trigger" },
    { "three times at most", { POSTING(20), BRANCH, ABSENT(10), .posts = 3 }, { SEEN_ABSENT, CAN_TRIGGER }, "posting absent=10 posts=3" },
    { "never once the branch has moved", { QUEUED(120), BRANCH, ABSENT(120) }, { SEEN_ABSENT, .push = &moved_on, .trigger_handle = &some }, "queued absent=120" },
    { "nor during a limit on writes", { QUEUED(HOUR), BRANCH, ABSENT(HOUR) }, { SEEN_ABSENT, CAN_TRIGGER, .is_paused = true }, "queued paused=5 absent=3600" },
    { "an unknown branch needs a scan", { QUEUED(0), BRANCH }, { SEEN_ABSENT, .push = &pushed, .needs_scan = true }, "queued absent=0 -> scan" },
    { "nothing starts in ten minutes", { QUEUED(601), BRANCH, ABSENT(601) }, { SEEN_ABSENT, .push = &pushed, .needs_scan = true }, "done error never-started" },
    { "or in a shorter queue_timeout", { QUEUED(61), BRANCH, ABSENT(61), .queue_timeout_ms = S(60) }, { SEEN_ABSENT }, "done error never-started" },
    { "a long wait in the queue is not that", { QUEUED(HOUR), BRANCH, ABSENT(9) }, { SEEN_ABSENT }, "queued absent=9" },
    { "nor is one that a trigger may yet end", { QUEUED(HOUR), BRANCH, ABSENT(60) }, { SEEN_ABSENT, CAN_TRIGGER }, "queued absent=60" },
    { "no new attempt begins", { QUEUED(601), BRANCH, ABSENT(601) }, { SEEN_ABSENT, .cause = CAUSE_NO_RERUN }, "done error no-rerun" },
    { "an earlier attempt is waited for", { QUEUED(HOUR), BRANCH, ABSENT(9) }, { SEEN_BUSY, .wait = WAIT_QUEUE }, "queued queue" },
    { "up to the queue_timeout", { QUEUED(4 * HOUR), BRANCH }, { SEEN_BUSY, .cause = CAUSE_NO_RERUN }, "done error no-rerun watch=600" },
    { "after a cancel, its push is watched", { BRANCH, UNWANTED }, { SEEN_UNASKED, .push = &unpushed }, "done cancelled watch=600" },
    { "also once it was made", { QUEUED(9), BRANCH, UNWANTED }, { SEEN_ABSENT, CAN_TRIGGER, .is_repeat = true }, "done cancelled watch=600" },
    { "but not if it was rejected", { BRANCH, UNWANTED }, { SEEN_UNASKED, .push = &rejected }, "done cancelled" },
    { "a late start is stopped", { WATCHED(9), BRANCH, UNWANTED }, { SEEN_RUNNING }, "running cancelled -> stop" },
    { "and a late item", { WATCHED(9), BRANCH, UNWANTED }, { SEEN_QUEUED }, "queued cancelled -> stop" },
    { "unless a successor takes it over", { WATCHED(9), BRANCH }, { SEEN_NOT_OURS }, "done cancelled" },
    { "what may yet be it keeps the watch", { WATCHED(-1), BRANCH }, { SEEN_BUSY }, "done cancelled watch=-1" },

    /* Builds with a branch of their own. */
    { "it asks for its branch", { DISPATCH }, { SEEN_UNASKED }, "wanted branch -> push" },
    { "but not while it is held", { DISPATCH, .wish = WISH_HOLD }, { SEEN_UNASKED }, "wanted" },
    { "or paused", { DISPATCH }, { SEEN_UNASKED, PAUSED }, "wanted" },
    { "or before its retry is due", { DISPATCH, .wanted_ms = NOW_MS + 1 }, { SEEN_UNASKED }, "wanted" },
    { "one that never asked has none to delete", { DISPATCH, UNWANTED }, { SEEN_UNASKED }, "done cancelled" },
    { "it waits for the push", { ASKED }, { SEEN_UNASKED, .branch = &own_due }, "wanted branch" },
    { "and tells why that fails", { ASKED }, { SEEN_UNASKED, .branch = &own_failing }, "wanted branch [503]" },
    { "it is not dispatched before", { ASKED }, { SEEN_READY }, "wanted branch" },
    { "once pushed, it is free to start", { ASKED }, { SEEN_UNASKED, .branch = &own_pushed }, "wanted" },
    { "a rejected push is an error", { ASKED }, { SEEN_UNASKED, .branch = &own_rejected }, "done error rejected (protected) -> delete" },
    { "a cancel deletes what may be pushed", { ASKED, UNWANTED }, { SEEN_UNASKED, .branch = &own_due }, "done cancelled -> delete" },
    { "it is dispatched on its branch", { ON_BRANCH(1) }, { SEEN_READY }, "posting posts=1 -> trigger" },
    { "a branch that is too new is tried again", { POSTING(0), ON_BRANCH(119), .posts = 1 }, { NO_BRANCH }, "wanted" },
    { "but not for ever", { POSTING(0), ON_BRANCH(120), .posts = 1 }, { NO_BRANCH }, "done error no-branch posts=1 -> delete" },
    { "a lost dispatch is never sent again", { POSTING(20), ON_BRANCH(20), ABSENT(10), .posts = 1, .detail = "504" }, { SEEN_ABSENT }, "done error not-queued (504) posts=1 watch=3600 -> delete" },
    { "an accepted one is waited for longer", { QUEUED(99), ON_BRANCH(99), ABSENT(99) }, { SEEN_ABSENT, .is_doubtful = true }, "queued absent=99" },
    { "and then watched for", { QUEUED(100), ON_BRANCH(100), ABSENT(100) }, { SEEN_ABSENT, .is_doubtful = true }, "done error lost watch=3600 -> delete" },
    { "also after a cancel", { QUEUED(100), ON_BRANCH(100), ABSENT(100), UNWANTED }, { SEEN_ABSENT, .is_doubtful = true }, "done cancelled watch=3600 -> delete" },
    { "a deleted run is not", { QUEUED(20), ON_BRANCH(20), ABSENT(10), .build_number = 7 }, { SEEN_ABSENT }, "done error lost -> delete" },
    { "a late run is stopped, and gets no branch", { WATCHED(9), ON_BRANCH(99) }, { SEEN_QUEUED }, "queued cancelled -> stop" },
    { "the branch stays until the run has stopped", { RUNNING(9), ON_BRANCH(9), UNWANTED }, { SEEN_RUNNING }, "running -> stop" },
    { "and goes with its result", { RUNNING(9), ON_BRANCH(9) }, ENDS(SUCCESS), "done passed -> delete" },
};

static const char *const branch_changes[] = { "", " -> push", " -> delete" };
static const char *const states[] = { "wanted", "posting", "queued", "running", "done" };
static const char *const waits[] = { "", " slot", " server", " queue", " agent", " branch", " disabled" };
static const char *const verdicts[] = { "", " passed", " failed", " error", " cancelled" };
static const char *const actions[] = { "", " -> examine", " -> trigger", " -> scan", " -> stop" };
static const char *const causes[] = {
    [CAUSE_NONE] = "", [CAUSE_RESULT] = " result", [CAUSE_TIMEOUT] = " timeout",
    [CAUSE_QUEUE_TIMEOUT] = " queue-timeout", [CAUSE_LOST] = " lost", [CAUSE_ABORTED] = " aborted",
    [CAUSE_NOT_QUEUED] = " not-queued",
    [CAUSE_PUSH_REJECTED] = " rejected", [CAUSE_NEVER_STARTED] = " never-started",
    [CAUSE_NO_RERUN] = " no-rerun", [CAUSE_NO_AGENT] = " no-agent",
    [CAUSE_ABORTED_WAITING] = " aborted-waiting", [CAUSE_NO_REVISION] = " no-revision",
    [CAUSE_OWN_TIMEOUT] = " own-timeout", [CAUSE_PART_FAILED] = " part-failed",
    [CAUSE_NO_BRANCH] = " no-branch",
};
/* clang-format on */

static void add_number(GString *text, const char *name, bool is_set, int64_t number)
{
    if (is_set)
        g_string_append_printf(text, " %s=%d", name, (int)number);
}

static char *describe(const Build *before, const BuildAction *action)
{
    const Build *build = &action->build;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s%s%s%s", states[build->state], waits[build->wait],
                    verdicts[build->verdict], causes[build->cause] ?: " another-cause");
    if (build->detail)
        g_string_append_printf(text, " (%s)", build->detail);
    if (build->why)
        g_string_append_printf(text, "%s [%s]", build->is_stuck ? " stuck" : "", build->why);
    add_number(text, "agent", build->agent_wait_ms, build->agent_wait_ms / SECOND_MS);
    add_number(text, "paused", build->paused_ms, build->paused_ms / SECOND_MS);
    add_number(text, "absent", build->absent_since_ms,
               (NOW_MS - build->absent_since_ms) / SECOND_MS);
    add_number(text, "posts", build->posts, build->posts);
    add_number(text, "stops", build->stops, build->stops);
    add_number(text, "watch", build->watch_until_ms, (build->watch_until_ms - NOW_MS) / SECOND_MS);
    g_string_append_printf(text, "%s%s", actions[action->kind],
                           action->stops_doubles ? " -> stop doubles" : "");
    g_string_append(text, branch_changes[build_branch_change(before, build)]);
    return g_string_free(text, FALSE);
}

static bool holds(const Row *row)
{
    Build build = row->build;
    build.head = pushed.wanted;
    build.wanted_ms = build.wanted_ms ?: AGO(60);
    build.queue_timeout_ms = build.queue_timeout_ms ?: 3 * HOUR_MS;
    build.timeout_ms = HOUR_MS;
    Observation seen = row->seen;
    seen.pace = (Pace){ S(5),
                        .absent_ms = S(10),
                        .start_ms = S(120),
                        .late_ms = S(600),
                        .stop_ms = S(150),
                        .most_stops = seen.pace.most_stops };
    seen.gap_ms = S(5);
    BuildAction action = build_decide(&build, &seen, NOW_MS);
    g_autofree char *outcome = describe(&build, &action);
    if (!text_equal(outcome, row->outcome))
        printf("FAILED: %s\n    Expected: %s\n    Got: %s\n", row->name, row->outcome, outcome);
    return text_equal(outcome, row->outcome);
}

bool rules_of_builds(void)
{
    int failed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        failed += !holds(&rows[i]);
    printf("rules of builds: %d passed, %d failed\n", (int)G_N_ELEMENTS(rows) - failed, failed);
    return !failed;
}
