/* The admin's commands, which another process stores while the bot runs, and what that process can
 * read of the bot's health. */
#pragma once

#include "bot/model/control.h"
#include "bot/model/overview.h"
#include "bot/store/store.h"

/* Control: the pauses in force, oldest first. */
List *store_pauses(Store *store, Pool *pool, GError **error);

/* Control: up to `limit` of those with a higher id than `after`, newest first. */
List *store_controls(Store *store, Pool *pool, int64_t after, int limit, GError **error);

/* Records the command, gives it its id, and wakes the subjects that it concerns. It ends the pauses
 * in `lifted`, and leaves each ControlTask of `tasks` for its subject. A cancel also asks for the
 * builds to be stopped at once, since a refresh can wait long for GitHub. */
bool store_control_add(Store *store, Control *control, const List *lifted, const List *tasks,
                       GError **error);

/* Ends the pause, with a resume by nobody, unless it has ended already. */
bool store_pause_expire(Store *store, const Control *pause, GError **error);

/* Also forgets those of replicas that have gone. */
bool store_health_save(Store *store, const HealthReport *report, GError **error);

/* HealthReport, of the replicas that are alive. On SQLite it is left behind when the bot stops. */
List *store_health_reports(Store *store, Pool *pool, GError **error);

/* The same holds for its `reports`. */
bool store_troubles(Store *store, Pool *pool, Troubles *troubles, GError **error);
