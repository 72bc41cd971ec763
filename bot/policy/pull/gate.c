/* May this head be tested? Only if a maintainer has inspected it, or its author is trusted. */
#include "bot/policy/pull/evaluation.h"

static Answer is_in_any(Evaluation *eval, Person person, const List *groups, Answer so_far)
{
    LIST_EACH (const char, group, groups) {
        if (so_far == ANSWER_YES || list_size(eval->out->questions))
            break;
        Answer answer =
            evaluation_ask_whether(eval, (Question){ ASK_IS_MEMBER, person, .name = group });
        if (answer != ANSWER_NO)
            so_far = answer;
    }
    return so_far;
}

Answer gate_trusts(Evaluation *eval, Person person)
{
    const RepoConfig *repo = eval->repo;
    if (!person.id)
        return ANSWER_NO;
    if (repo->trusted.everyone || list_has_name(repo->trusted.users, person.login))
        return ANSWER_YES;

    Answer answer = ANSWER_NO;
    if (repo->trusted.permission == TRUST_WRITE)
        answer = evaluation_is_maintainer(eval, person);
    if (repo->trusted.permission == TRUST_ADMIN)
        answer = evaluation_ask_whether(eval, (Question){ ASK_IS_ADMIN, person });
    answer = is_in_any(eval, person, repo->trusted.teams, answer);
    return is_in_any(eval, person, repo->trusted.orgs, answer);
}

bool gate_check_inspector(Evaluation *eval, Person person, CommandResult *result)
{
    Answer may = evaluation_is_maintainer(eval, person);
    *result = may == ANSWER_YES ? RESULT_ACCEPTED : RESULT_NOT_A_MAINTAINER;
    if (may == ANSWER_YES && config_has_inspectors(eval->repo) &&
        !list_has_name(eval->repo->inspection.inspectors.users, person.login)) {
        may = is_in_any(eval, person, eval->repo->inspection.inspectors.teams, ANSWER_NO);
        *result = may == ANSWER_YES ? RESULT_ACCEPTED : RESULT_NOT_AN_INSPECTOR;
        if (may == ANSWER_NO && list_size(eval->out->questions)) /* Not every team was asked. */
            return false;
    }
    return may != ANSWER_UNKNOWN;
}

static Gate gate_for_author(Evaluation *eval)
{
    const PullView *seen = eval->seen;
    Answer trusted = gate_trusts(eval, seen->author);
    if (trusted != ANSWER_YES)
        return trusted == ANSWER_NO ? GATE_SHUT : GATE_UNKNOWN;

    /* Anyone can open a pull request from anyone's fork, whose owner can then push to it. */
    bool in_own_fork = seen->head_repo_id && seen->head_owner_id == seen->author.id;
    if (in_own_fork || seen->head_repo_id == eval->pull->repo)
        return GATE_TRUSTED;
    eval->out->distrust = seen->head_repo_id ? DISTRUST_FOREIGN_FORK : DISTRUST_DELETED_FORK;
    return GATE_SHUT;
}

void gate_assess(Evaluation *eval)
{
    Decision *out = eval->out;
    out->distrust = eval->seen->head_repo_id ? DISTRUST_AUTHOR : DISTRUST_DELETED_FORK;
    if (text_is_set(eval->pull->inspector))
        out->gate = GATE_INSPECTED;
    else if (out->run && eval->pull->retest ==
                             RETEST_NONE) /* Trust is checked before each run, not during one. */
        out->gate = GATE_TRUSTED;
    else
        out->gate = gate_for_author(eval);
    if (eval->pull->needs_sha)
        out->distrust = DISTRUST_PIPELINE_FILES;
}

bool gate_is_open(const Evaluation *eval)
{
    return eval->out->gate == GATE_TRUSTED || eval->out->gate == GATE_INSPECTED;
}

bool gate_is_undecided(const Evaluation *eval)
{
    bool awaits_label = eval->pull->label_seen_ms + SECOND_READ_MS > eval->now_ms;
    return eval->out->gate == GATE_UNKNOWN ||
           (eval->out->gate == GATE_SHUT && (awaits_label || !eval->knows_events));
}

void gate_inspect(Evaluation *eval, Person inspector, int64_t at_s)
{
    Pull *pull = eval->pull;
    pull->inspector = inspector.login;
    pull->inspected = pull->head;
    pull->inspected_s = at_s;
    pull->inspection_told = false;
    pull->inspected_by_sha = false;
    pull->notice = NULL;
    eval->out->gate = GATE_INSPECTED;
}

void gate_demand_sha(Evaluation *eval)
{
    eval->pull->needs_sha = true;
    eval->pull->inspector = NULL;
    eval->pull->notice = NULL;
    evaluation_end_run(eval, ENDING_NONE);
    gate_assess(eval);
}

CommandResult gate_ok_to_test(Evaluation *eval, const Comment *comment, const char *argument)
{
    Sha named;
    g_autofree char *word = g_strndup(argument, strcspn(argument, " ,;.!?"));
    if (!sha_parse(word, &named))
        return RESULT_NOT_A_FULL_SHA;
    if (argument[SHA_DIGITS]) /* They may be a condition, or a question. */
        return RESULT_WORDS_AFTER_SHA;
    if (!sha_equal(&named, &eval->pull->head))
        return RESULT_NOT_THE_HEAD;
    if (head_ending_after(eval, comment->at_s) != ENDING_NONE)
        return RESULT_OVERTAKEN;
    if (eval->out->gate == GATE_TRUSTED || (gate_is_open(eval) && eval->pull->inspected_by_sha))
        return RESULT_NEEDLESS;
    gate_inspect(eval, comment->author, comment->at_s);
    eval->pull->inspected_by_sha = true;
    return RESULT_ACCEPTED;
}
