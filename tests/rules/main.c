/* Runs every row, and prints each that fails. */
#include "tests/rules/rules.h"

int main(void)
{
    rules_of_the_gate();
    rules_of_writes();
    rules_of_the_write_budget();
    rules_of_commands();
    rules_of_verdicts();
    rules_of_failures();
    rules_of_reading();
    rules_of_merging();
    rules_of_queues();
    rules_of_branches();
    rules_of_dispatched_workflows();
    rules_of_dispatch();
    rules_of_controls();
    rules_of_check_runs();
    rules_of_standing();
    rules_of_choosing();
    bool builds_hold = rules_of_builds(), schedule_holds = rules_of_the_schedule();
    bool planner_holds = rules_of_the_planner();
    return scene_end() || !builds_hold || !schedule_holds || !planner_holds;
}
