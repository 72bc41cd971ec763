/* What the decisions of all kinds of subject do alike. Private to bot/policy. */
#pragma once

#include "bot/model/decision.h"

/* NULL unless the fact is known. Asks for an unknown one, and notes a failed one as trouble. */
const Fact *decision_ask(Pool *pool, Decision *out, const Snapshot *in, Question question);

/* Pair: the alias and tip of each support repository. NULL unless all are known. */
List *decision_support_tips(Pool *pool, Decision *out, const Snapshot *in, const RepoConfig *repo,
                            const char *base);

/* 0 asks for nothing. */
void decision_wake_at(Decision *out, int64_t at_ms);

/* A webhook can be ahead of the API, so a refresh that follows one closely is repeated. */
void decision_echo_hint(Decision *out, int64_t hinted_ms, int64_t now_ms);

/* Whether the job has failed, and its tests and log are still worth waiting for. If so, it asks for
 * a refresh at the end of that wait. */
bool decision_awaits_explanation(Decision *out, const Job *job, int64_t now_ms);

/* Stops the current run, if any, and lets go of it. */
void decision_end_run(Decision *out, Ending ending, int64_t now_ms);

/* Stamps are whole seconds and reads lag, so a refresh this soon after a change is repeated. */
enum {
    ECHO_S = 2
};
