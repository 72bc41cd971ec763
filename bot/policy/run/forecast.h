/* When builds and runs can be expected to start and end: the schedule, played forward. */
#pragma once

#include "bot/model/line.h"

/* Forecast, one for each run of the line, those with a place first and in that order. It also fills
 * in each build's `ends_ms`, and each waiting one's `obstacle`, `turn` and `starts_ms`. */
List *forecast_line(Pool *pool, const Line *line, const ServerConfig *server, int64_t now_ms);

/* Sorts LineBuild that have been through a forecast: running, then queued, then by their turn, then
 * those that cannot start. */
void forecast_sort(List *builds);

/* What to store for statuses, each change of which costs a write: `fresh` made rough, or `stored`
 * if that is still near enough. `stored` may be NULL, and so is the result if it has nothing to
 * say. */
const Forecast *forecast_for_status(Pool *pool, const Forecast *stored, const Forecast *fresh);

/* Places beyond this are rounded up to a multiple of it. */
enum {
    EXACT_PLACES = 10
};

/* When the whole run should end, by its forecasts on all servers. 0 if that is unknown. */
int64_t forecast_run_end_ms(Pool *pool, const Run *run, const List *forecasts);

/* A job's typical time, after one more pass that took `ran_ms`. */
int64_t forecast_typical_ms(int64_t before_ms, int64_t ran_ms);
