#include "bot/policy/decision.h"

#include "base/clock.h"
#include "base/text.h"
#include "bot/policy/run/decide.h"

static bool question_equal(const Question *a, const Question *b)
{
    return a->ask == b->ask && a->person.id == b->person.id && text_equal(a->repo, b->repo) &&
           text_equal(a->name, b->name);
}

const Fact *decision_ask(Pool *pool, Decision *out, const Snapshot *in, Question question)
{
    LIST_EACH (const Fact, fact, in->facts) {
        if (!question_equal(&fact->question, &question))
            continue;
        out->trouble = out->trouble ?: fact->error;
        return fact->error ? NULL : fact;
    }
    LIST_EACH (const Question, asked, out->questions)
        if (question_equal(asked, &question))
            return NULL;
    list_add(out->questions, POOL_COPY(pool, &question));
    return NULL;
}

List *decision_support_tips(Pool *pool, Decision *out, const Snapshot *in, const RepoConfig *repo,
                            const char *base)
{
    List *tips = pool_list(pool);
    LIST_EACH (const SupportRepo, support, repo->support_repos) {
        Question question = { ASK_BRANCH_TIP, .repo = support->repo,
                              .name = config_support_branch(pool, support, base) };
        const Fact *tip = decision_ask(pool, out, in, question);
        if (tip)
            pairs_set(pool, tips, support->alias, tip->sha.hex);
    }
    return list_size(tips) == list_size(repo->support_repos) ? tips : NULL;
}

void decision_wake_at(Decision *out, int64_t at_ms)
{
    if (at_ms && (!out->due_at_ms || at_ms < out->due_at_ms))
        out->due_at_ms = at_ms;
}

void decision_echo_hint(Decision *out, int64_t hinted_ms, int64_t now_ms)
{
    if (now_ms < hinted_ms + SECOND_MS)
        decision_wake_at(out, hinted_ms + ECHO_S * SECOND_MS);
}

void decision_end_run(Decision *out, Ending ending, int64_t now_ms)
{
    if (!out->run)
        return;
    run_cancel(out->run, now_ms);
    out->run->ending = ending;
    out->ended = out->run;
    out->run = NULL;
}

bool decision_awaits_explanation(Decision *out, const Job *job, int64_t now_ms)
{
    const Build *build = job_build(job);
    if (job->state != JOB_FAILED || !build_is_unexplained(build) ||
        now_ms >= build->ended_ms + EXPLANATION_WAIT_MS)
        return false;
    decision_wake_at(out, build->ended_ms + EXPLANATION_WAIT_MS);
    return true;
}
