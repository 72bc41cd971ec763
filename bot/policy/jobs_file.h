/* Which jobs a subject has, when its repository keeps some in a file. A run goes by the version
 * that its target had when it began, so a change to the file starts no build on other pull
 * requests. */
#pragma once

#include "bot/model/snapshot.h"

/* The configuration to go by under this choice, which may be NULL. `repo` may have any version
 * added. NULL if the file has to be read first: none was chosen, or the admin's configuration has
 * changed so that the choice no longer holds. */
const RepoConfig *jobs_file_config(const Snapshot *snapshot, const RepoConfig *repo,
                                   const FileChoice *choice);

/* The same, but also NULL after any change of the admin's, since then a newer version may be good.
 */
const RepoConfig *jobs_file_fresh_config(const Snapshot *snapshot, const RepoConfig *repo,
                                         const FileChoice *choice);

/* Whether a change to these paths can be given a verdict. With no good version, nobody knows which
 * jobs it needs, unless it changes nothing but the file. `repo` is from one of the two above. */
bool jobs_file_suffices(const RepoConfig *repo, const List *changed);

/* The names of the file's jobs that their server refuses to start, and of those that these block.
 * Empty unless nothing but the file has changed: such a change may be the only way to mend them. */
GHashTable *jobs_file_excused(Pool *pool, const RepoConfig *repo, const List *changed,
                              const Run *run);
