/* The rules for one pull request, as a pure function. */
#pragma once

#include "bot/policy/snapshot.h"
#include "config/config.h"

typedef enum {
    GATE_SHUT,
    GATE_UNKNOWN, /* A lookup failed. */
    GATE_TRUSTED,
    GATE_INSPECTED,
} Gate;

/* Why a head needs inspecting. */
typedef enum {
    DISTRUST_AUTHOR,
    DISTRUST_FOREIGN_FORK,
    DISTRUST_DELETED_FORK,
} Distrust;

typedef enum {
    /* The bot has nothing to say in these. */
    STAGE_CLOSED,
    STAGE_UNCOVERED,
    STAGE_DORMANT,
    /* What it said before stands in these. */
    STAGE_STALE_READ,
    STAGE_UNREADABLE,
    /* It reports these. */
    STAGE_GATED,
    STAGE_FETCHING,
    STAGE_FETCH_FAILED,
    STAGE_LOOKUP_FAILED,
    STAGE_CONFLICT,
    STAGE_UNRELATED, /* No common history with the target. */
    STAGE_RUN,
} Stage;

typedef struct {
    bool known;
    bool granted;
    List *approvers; /* Logins */
    List *objectors; /* Logins of writers who want changes. */
} Approval;

/* What a comment can hold, in the order in which it does. */
typedef enum {
    PART_REPLIES = 1 << 0,
    PART_INSPECTED = 1 << 1,
    PART_NOTICE = 1 << 2, /* What the stage waits for. */
    PART_STARTED = 1 << 3,
    PART_VERDICT = 1 << 4,
    PART_APPROVED = 1 << 5,
} Part;

/* A comment to post or, if its number has been used, to edit. */
typedef struct {
    int comment;
    unsigned parts;
    const Run *run;
} Message;

typedef struct {
    const char *label;
    const char *event; /* The change is made once for this. */
} LabelChange;

typedef struct {
    /* If there are any, the rest means nothing: answer them and decide again. */
    List *questions;

    /* To store. */
    Pull pull;
    Run *run;     /* The current run, or NULL. */
    Run *ended;   /* The run that has just stopped being current, or NULL. */
    GitTask *git; /* NULL: none is wanted. */
    bool git_is_new;
    List *judgements;
    int64_t due_at_ms; /* 0: only when woken. */

    /* To report. */
    Stage stage;
    Gate gate;
    Distrust distrust;
    Approval approval;
    const char *trouble;  /* The first lookup that failed. */
    List *other_failures; /* OtherFailure, for a comment that explains failures. */
    List *replies;        /* The judgements that need an answer. */
    List *messages;
    List *label_changes;
} Decision;

/* `now_ms` is from before the snapshot was read. The decision borrows from the snapshot. */
Decision *pull_decide(Pool *pool, const Snapshot *snapshot, const Config *config,
                      const RepoConfig *repo, int64_t now_ms);
