/* Git work, with libgit2. libgit2 has no timeouts, so whatever touches the network runs in a child
 * of this binary (`autotester git-child`), which gets its request and token on standard input. */
#pragma once

#include <stdatomic.h>

#include "base/http.h"
#include "base/sha.h"

typedef struct {
    const char *url;
    const char *token; /* NULL: anonymous. */
    HttpRoute route;
} GitRemote;

typedef struct {
    const char *path; /* A bare repository, made or made anew as needed. One user at a time. */
    GitRemote remote;
} GitMirror;

enum {
    GIT_MOST_CONFLICTS = 50,
    GIT_MOST_CHANGED_PATHS = 20000,
};

/* A file as one commit has it. */
typedef struct {
    Sha id;
    const char *problem; /* Such as that it is missing. With none, and unless it is known: */
    const char *text;
    size_t size;
} GitFile;

enum {
    GIT_MOST_FILE_BYTES = 1024 * 1024,
    GIT_MOST_VERSIONS = 10,
    GIT_MOST_COMMITS_SEARCHED = 2000,
};

typedef struct {
    Sha target;      /* The branch's real tip. */
    Sha merge;       /* What `autotester checkout` gives for the two; unset if they conflict. */
    Sha tree;        /* Of that commit. A checkout does not set it. */
    List *conflicts; /* Paths, the first GIT_MOST_CONFLICTS. */
    /* Paths that differ between the merge base and the head, both names of a rename. Empty, with
     * `too_many_changes` set, past GIT_MOST_CHANGED_PATHS. */
    List *changed;
    bool too_many_changes;
    const GitFile *file; /* The merge's copy of a GitPull's `file`, unless it is the target's. */
} GitMerge;

typedef struct {
    int number; /* Of the pull request. */
    Sha head;
    const char *branch; /* The target of a merge, or of a push. */
    const char *file;   /* The path of one to look at after a merge, or NULL. */

    /* git_merge_pulls sets one of these. The error is ERROR_REFUSED if the two share no history,
     * and ERROR_NO_ROOM if the disk is full; all but the first are worth retrying. Its message is
     * fit for a comment. */
    const GitMerge *merge;
    const GError *error;
} GitPull;

/* For each GitPull, fetches the head and the target's tip, verifies both and merges them in memory.
 * One download serves them all. On a conflict it takes the forge's test merge of the same two
 * commits, if there is one. With no head, the merge is the tip itself. Blocks until the child is
 * done, has stalled or is past its deadline, or `*give_up` turns true. */
void git_merge_pulls(Pool *pool, const GitMirror *mirror, const List *pulls,
                     const atomic_bool *give_up);

typedef struct {
    Sha commit; /* It must be in the mirror. */
    const char *path;
    const List *known; /* The ids of versions whose text is not needed. */
} GitVersionsRequest;

/* GitFile: the commit's own, and then earlier versions along its first parents, newest first. The
 * list ends at the first one that is known, or at the limits above. Uses no network. */
List *git_file_versions(Pool *pool, const GitMirror *mirror, const GitVersionsRequest *request,
                        const atomic_bool *give_up, GError **error);

typedef struct {
    const List
        *pulls; /* GitPull, all to one branch. The first has no head, and stands for the tip. */
    const char *prefix;  /* Of the branches that are kept up; NULL leaves all alone. */
    const List *to_push; /* SHAs. The branch of each is the prefix and the SHA. */
    bool squashes;       /* Each merge gets only the one below it as its parent. */
} GitStackRequest;

typedef struct {
    List *merges;           /* GitMerge, one for each GitPull. */
    List *pushed;           /* Those of `to_push` that the server now has a branch for. */
    const char *push_error; /* The first, if a branch could not be pushed or deleted. */
} GitStack;

/* Merges the heads onto the branch's tip, each onto the last that could be merged. Then it pushes
 * those of `to_push` that are among these merges, and deletes every other branch with the prefix
 * that is not wanted. With no pull requests it only does that. Blocks as git_merge_pulls does. */
const GitStack *git_merge_stack(Pool *pool, const GitMirror *mirror, const GitStackRequest *request,
                                const atomic_bool *give_up, GError **error);

enum {
    GIT_STALL_S = 2 * 60,     /* Without progress. */
    GIT_DEADLINE_S = 30 * 60, /* In all. */
};

typedef struct {
    const char *directory; /* New, empty, or filled by an earlier checkout. */
    GitRemote remote;      /* Its URL may be a local path. */
    Sha source;
    Sha target;
    int stall_s;
} GitCheckoutRequest;

/* Leaves exactly the merge of the two commits in the directory, unless they conflict. `changed` is
 * empty. ERROR_INVALID, with nothing touched, if the directory holds anything else. */
const GitMerge *git_checkout_merge(Pool *pool, const GitCheckoutRequest *request, GError **error);

/* Forces the branch to the head, or deletes it if the head is unset. Blocks as git_merge_pulls
 * does. `failures` counts the earlier tries. ERROR_REFUSED if the server's rejection is taken to
 * last; any other error is worth retrying. */
bool git_push_branch(const GitMirror *mirror, const GitPull *pull, int failures,
                     const atomic_bool *give_up, GError **error);

typedef struct {
    const List *branches; /* Names. */
    Sha merge;            /* Unset: they are to go. */
    Sha head;             /* If it is not the merge itself, that is made again from these three. */
    Sha target;
    Sha tree;
} GitMergePush;

/* Points the branches at a merge that was made earlier, in one push. Blocks and fails as
 * git_push_branch does. */
bool git_push_merge(const GitMirror *mirror, const GitMergePush *request, int failures,
                    const atomic_bool *give_up, GError **error);

/* Whether to give up a push that was rejected for `reason`, after `failures` earlier tries. Pure.
 */
bool git_refusal_is_lasting(const char *reason, int failures);

/* The child's `main`. */
int git_child_main(void);
