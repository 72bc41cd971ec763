/* The tables. scene.h says how to read a row. */
#pragma once

#include "tests/rules/scene.h"

void rules_of_the_gate(void);
void rules_of_writes(void);
void rules_of_the_write_budget(void);
void rules_of_commands(void);
void rules_of_verdicts(void);
void rules_of_failures(void);
void rules_of_reading(void);
void rules_of_merging(void);
void rules_of_controls(void);
void rules_of_queues(void);
void rules_of_branches(void);
void rules_of_dispatched_workflows(void);
void rules_of_dispatch(void);
void rules_of_check_runs(void);
void rules_of_standing(void);
void rules_of_choosing(void);

/* These need no scene, and return whether every row holds. */
bool rules_of_builds(void);
bool rules_of_the_schedule(void);
bool rules_of_the_planner(void);
