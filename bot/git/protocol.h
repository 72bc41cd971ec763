/* What parent and child say to each other. The request is one JSON object: `kind`, `parent`,
 * `remote` and the fields of its kind. The child writes a line break now and then while it makes
 * progress, and then one object: `error`, or the answer of its kind. That of "pull" has `merges`,
 * with a merge or an `error` for each pull request. */
#pragma once

#include "base/json.h"
#include "bot/git/git.h"

/* Encoders return a new reference; a request's is NULL if some text is not UTF-8. */
json_t *git_encode_pulls(const char *kind, const GitMirror *mirror, const List *pulls);
json_t *git_encode_checkout(const GitCheckoutRequest *request);
json_t *git_encode_stack_request(const GitMirror *mirror, const GitStackRequest *request);
json_t *git_encode_versions_request(const GitMirror *mirror, const GitVersionsRequest *request);
json_t *git_encode_merge_push(const GitMirror *mirror, const GitMergePush *request);
json_t *git_encode_file(const GitFile *file);
json_t *git_encode_stack(const GitStack *stack);
json_t *git_encode_merge(const GitMerge *merge);
json_t *git_encode_error(const GError *error);

/* These borrow from `request`. */
GitMirror git_decode_mirror(const json_t *request);
List *git_decode_pulls(Pool *pool, const json_t *request);
GitStackRequest git_decode_stack_request(Pool *pool, const json_t *request);
GitVersionsRequest git_decode_versions_request(Pool *pool, const json_t *request);
GitMergePush git_decode_merge_push(Pool *pool, const json_t *request);
GitCheckoutRequest git_decode_checkout(const json_t *request);

const GitMerge *git_decode_merge(Pool *pool, const json_t *answer);
const GitFile *git_decode_file(Pool *pool, const json_t *answer);
const GitStack *git_decode_stack(Pool *pool, const json_t *answer);

/* Whether the answer is an error. */
bool git_decode_error(const json_t *answer, GError **error);

/* For the child: tells the parent that the work is advancing. Cheap to call often. */
void git_report_progress(void);

/* The kinds of work that a child does. Each returns its answer, or NULL with `error` set. */
json_t *git_child_pull(Pool *pool, const json_t *json, GError **error);
json_t *git_child_checkout(Pool *pool, const json_t *json, GError **error);
json_t *git_child_push(Pool *pool, const json_t *json, GError **error);
json_t *git_child_merge_push(Pool *pool, const json_t *json, GError **error);
json_t *git_child_stack(Pool *pool, const json_t *json, GError **error);
json_t *git_child_versions(Pool *pool, const json_t *json, GError **error);
