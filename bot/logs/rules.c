/* Patterns see a line without its prefixes. One that repeats a class of characters starts with `^`
 * or a fixed text, so that its time grows with the line's length and no faster. */
#include "bot/logs/rules.h"

#define TROUBLE(fault, proof) SIGN_NONE, FAULT_##fault, PROOF_##proof

const Rule log_rules[] = {
    /* The shell's trace, and the prompt that Jenkins puts before a command */
    { "+ |$ ", "^(\\++|\\$) ", SIGN_COMMAND },

    /* Jenkins */
    { "[Pipeline] bat|[Pipeline] powershell|[Pipeline] pwsh", "^\\[", SIGN_WINDOWS_STEP },
    { "[Pipeline] }", "^\\[", SIGN_BLOCK_END },
    { "[Pipeline] { (Declarative: Post Actions)", "^\\[", SIGN_POST },
    { "[Pipeline] End of Pipeline", "^\\[", SIGN_PIPELINE_END },
    { "[Pipeline]", "^\\[Pipeline\\]", SIGN_STEP },
    { " skipped due to earlier failure", "^Stage [\"'].*[\"'] skipped due to ",
      SIGN_SKIPPED_FOR_FAILURE },
    { " skipped due to ", "^Stage [\"'].*[\"'] skipped due to ", SIGN_SKIPPED_STAGE },
    { "\tat |  at ",
      "^\\s+at (PluginClassLoader for )?[\\w$.<>/@-]++\\([\\w$. -]*+(:\\d+)?\\)( ~?\\[.*\\])?$",
      SIGN_FRAME },
    { " more| omitted", "^\\s+\\.\\.\\. \\d+ (more|common frames omitted)$", SIGN_FRAME },
    { "Finished: ", "^Finished: [A-Z_]+$", SIGN_FINISHED },
    { "marked build as failure", NULL, SIGN_BUILD_FAILED },
    { "script returned exit code |Failed in branch ", NULL, SIGN_EXIT },
    { "FATAL: Unable to produce a script file", NULL, SIGN_EXIT },
    { "Retrying", "^Retrying( after \\d+ seconds)?$", SIGN_RECOVERY },
    { " is back online", NULL, SIGN_RECOVERY, FAULT_AGENT_LOST },
    { "Checking out Revision ", NULL, SIGN_RECOVERY, FAULT_FETCH },
    { "WorkflowScript: ", "^WorkflowScript: \\d+: ", SIGN_ERROR },

    /* GitHub Actions */
    { "Process completed with exit code ", "^Process ", SIGN_EXIT },
    { "The runner has received a shutdown signal", "^The runner ", TROUBLE(AGENT_LOST, STOPPED) },
    { " lost communication with the server", "^The (self-)?hosted runner",
      TROUBLE(AGENT_LOST, STOPPED) },

    /* A lost agent */
    { "Cannot contact ", "^Cannot contact [^:]+: ", TROUBLE(AGENT_LOST, WAITING) },
    { " seems to be removed or offline", NULL, TROUBLE(AGENT_LOST, WAITING) },
    { "Agent went offline during the build|; assuming it is not coming back|"
      ", assuming it is not coming back|Timeout waiting for agent to come back|"
      " was deleted; cancelling node body| was marked offline: |.AgentOfflineException|"
      "hudson.remoting.ChannelClosedException|hudson.remoting.RequestAbortedException|"
      "IOException: Unexpected termination of the channel",
      NULL, TROUBLE(AGENT_LOST, STOPPED) },
    { "Backing channel '", "' is disconnected", TROUBLE(AGENT_LOST, STOPPED) },
    { "Agent was removed", "(^|: )Agent was removed$", TROUBLE(AGENT_LOST, STOPPED) },
    { "FATAL: command execution failed", "^FATAL", TROUBLE(AGENT_LOST, MENTION) },
    { "FATAL: java.nio.channels.ClosedChannel", "^FATAL", TROUBLE(AGENT_LOST, STOPPED) },

    /* A dead Pipeline shell. No Unix process exits with a negative code. */
    { "wrapper script does not seem to be touching the log file|"
      "process apparently never started in ",
      NULL, TROUBLE(SHELL_DIED, STOPPED) },
    { "script returned exit code -", "code -[12]$", TROUBLE(SHELL_DIED, MENTION) },

    /* A full disk: the C library's words, then those of Windows */
    { "No space left on device|no space left on device|Disk quota exceeded|disk quota exceeded|"
      "Disc quota exceeded|There is not enough space on the disk",
      NULL, TROUBLE(DISK_FULL, MENTION) },

    /* Git, its plugin and `autotester checkout`. A missing commit or a conflict is the change's. */
    { "ouldn't find remote ref |not our ref |reference is not a tree: |"
      "Couldn't find any revision to build|autotester: the repository has no commit ",
      NULL, SIGN_ERROR },
    { "CONFLICT (", "^(stdout: )?CONFLICT \\(", SIGN_ERROR },
    { " conflicts with ", "^autotester: \\w+ conflicts with ", SIGN_ERROR },
    { "Error fetching remote repo '|Error cloning remote repo '", NULL, TROUBLE(FETCH, STOPPED) },
    { "GitException: Command \"git fetch ", NULL, TROUBLE(FETCH, STOPPED) },
    { "fatal: unable to access '",
      "': (Could not resolve|Failed to connect|(Connection|Operation) timed out|Recv failure|"
      "Empty reply|The requested URL returned error: (5|429))",
      TROUBLE(FETCH, MENTION) },
    { "fatal: early EOF|remote end hung up unexpectedly|ssh: connect to host |"
      "ssh: Could not resolve hostname",
      "^(fatal|ssh): ", TROUBLE(FETCH, MENTION) },
    { "autotester: ",
      "^autotester: (cannot (reach|fetch from) the git repository|git made no progress|"
      "git did not finish)",
      TROUBLE(FETCH, MENTION) },

    /* Time limits: the `timeout` step, the build-timeout plugin and Slurm */
    { "Cancelling nested steps due to timeout|Timeout has been exceeded|Build timed out (after|"
      " DUE TO TIME LIMIT",
      NULL, TROUBLE(TIMEOUT, CAUSE) },

    /* Slurm. A node's failure is not the change's, so it is only shown. */
    { " DUE TO NODE FAILURE| DUE TO PREEMPTION", NULL, SIGN_SHAPE },
    { "slurmstepd", "^slurmstepd.*(oom.kill|Exceeded job memory)", SIGN_ERROR },
    { "srun: error: ", "^srun: error: \\S+ tasks? ", SIGN_SUMMARY },

    /* CMake, Autoconf and Meson */
    { "CMake Error", "CMake Error( at | in |:)", SIGN_HEADING },
    { "configure: error: ", NULL, SIGN_ERROR },
    { "meson.build:", ":\\d+: ERROR: ", SIGN_ERROR },
    { "Configuring incomplete, errors occurred", NULL, SIGN_SUMMARY },
    { "conftest", "\\bconftest(\\.(c|cc|cpp|o|f|f90)\\b| |$)", SIGN_PROBE },
    { "cmTC_|/CMakeTmp/|\\CMakeTmp\\|/CMakeScratch/|\\CMakeScratch\\|meson-private/tmp|"
      "meson-private\\tmp",
      NULL, SIGN_PROBE },

    /* Linkers */
    { "undefined reference to|multiple definition of|Undefined symbols for architecture|error LNK|"
      "final link failed",
      NULL, SIGN_LINK_ERROR },
    { "ld: |ld.", "\\bl?ld(\\.\\w+)?: (error:|cannot find|library not found)", SIGN_LINK_ERROR },
    { "collect2: error|collect2.exe: error|linker command failed", NULL, SIGN_LINK_ERROR },

    /* gcc, clang and javac; nvcc, MSVC and ifort; their drivers; gfortran; sanitizers */
    { "error:", ":\\d+: (fatal |internal compiler |runtime )?error:", SIGN_ERROR },
    { "error", "\\d\\) ?: (fatal |catastrophic )?error( #?[A-Z]*\\d+(-D)?)? ?:", SIGN_ERROR },
    { "error",
      "\\b(cc|gcc|cc1|cc1plus|clang|[cg]\\+\\+|clang\\+\\+|gfortran|f951|ifort|ifx|icp?[cx])"
      "(-\\d+)?: (fatal |internal compiler )?error( #\\d+)?:",
      SIGN_ERROR },
    { "nvcc |ptxas |nvlink ", "\\b(nvcc|ptxas|nvlink) (fatal|error) +:", SIGN_ERROR },
    { "Error: ", "^(Error: .*\\(1\\)|Fatal Error: |f951: (Fatal )?Error: )", SIGN_ERROR },
    { "Fortran runtime error: |forrtl: severe", NULL, SIGN_ERROR },
    { "ERROR STOP", "^ERROR STOP\\b", SIGN_ERROR },
    { "Sanitizer:", "(ERROR|WARNING): [A-Za-z]+Sanitizer:", SIGN_ERROR },

    /* make and ninja */
    { "*** No rule to make target|*** missing separator|ninja: error: ", NULL, SIGN_ERROR },
    { ": *** ",
      "make(\\.exe)?(\\[\\d+\\])?: \\*\\*\\* (?!Wait|Delet|.*(Terminated|Hangup|Interrupt)$)",
      SIGN_SUMMARY },
    { "FAILED: ", "^FAILED: ", SIGN_RUNNER },
    { "ninja: build stopped: subcommand failed", NULL, SIGN_SUMMARY },

    /* CTest, GoogleTest, Catch2 and doctest */
    { "***", "Test +#\\d+: .*\\*\\*\\*(Failed|Exception|Timeout|Not Run(?! \\(Dis))", SIGN_RUNNER },
    { "The following tests FAILED:|Errors while running CTest|[  FAILED  ]", NULL, SIGN_SUMMARY },
    { ": Failure|: FAILED:|: ERROR:", ":\\d+: (Failure$|FAILED:$|ERROR:)|^unknown file: Failure$",
      SIGN_HEADING },
    { ": Assertion ", ": Assertion [`'‘].* failed", SIGN_ERROR },
    { "terminate called after throwing", NULL, SIGN_HEADING },

    /* Python, unittest and pytest */
    { "Traceback (most recent call last):", NULL, SIGN_TRACEBACK },
    { "subprocess.CalledProcessError: ", NULL, SIGN_SUMMARY },
    { "Error: ", "^(Syntax|Indentation|Tab)Error: ", SIGN_ERROR },
    { "E   ", "^E {3,}\\S", SIGN_ERROR },
    { ".py", "^(FAILED|ERROR) \\S+\\.py\\b", SIGN_SUMMARY },
    { "FAIL: |ERROR: ", "^(FAIL: \\S|ERROR: \\w+ \\([\\w.]+\\)$)", SIGN_HEADING },
    { "FAILED (", "^FAILED \\((failures|errors)=", SIGN_SUMMARY },

    /* Rust */
    { "error[E", "^error\\[E\\d+\\]", SIGN_ERROR },
    { "--> ", "^ *--> \\S+:\\d+:\\d+$", SIGN_RUST_PLACE },
    { "error: linking with |error: failed to run custom build", "^error", SIGN_HEADING },
    { " stdout ----", "^---- \\S+ stdout ----$", SIGN_HEADING },
    { " panicked at ", "^thread 'main' ", SIGN_HEADING },
    { " panicked at ", "^thread '", SIGN_LIKELY }, /* A test may expect it. */
    { "error: could not compile|error: aborting due to|test result: FAILED", NULL, SIGN_SUMMARY },

    /* Go */
    { "--- FAIL: ", "^\\s*--- FAIL: ", SIGN_HEADING },
    { ".go:", "^\\S+\\.go:\\d+:\\d+: ", SIGN_ERROR },
    { "panic: |WARNING: DATA RACE", "^(panic: |WARNING: DATA RACE)", SIGN_ERROR },
    { "FAIL\t", "^FAIL\\t", SIGN_SUMMARY },

    /* Maven, Gradle and sbt */
    { "[ERROR] |[error] ", "^\\[\\w+\\] +\\S+:\\[?\\d+[],: ]", SIGN_ERROR },
    { "<<< FAILURE!|<<< ERROR!|*** FAILED ***", NULL, SIGN_HEADING },
    { "e: ", "^e: \\S+\\.kts?:", SIGN_ERROR },
    { " FAILED", "^\\S++ > .* FAILED$", SIGN_HEADING },
    { " FAILED|* What went wrong:", "^((> Task )?:\\S+ FAILED|\\* What went wrong:)$",
      SIGN_RUNNER },
    { "[ERROR] Failed to execute goal", NULL, SIGN_RUNNER },

    /* Other test runners: TAP; RSpec, Mocha, PHPUnit and ExUnit; Jest; xUnit.net and others */
    { "not ok ", "^\\s*not ok \\d(?!.*# (TODO|SKIP))", SIGN_HEADING },
    { "Failure/Error: |Failed asserting that ", NULL, SIGN_ERROR },
    { "1) ", "^\\s*1\\) (test |Failure:|Error:|\\S+::)", SIGN_HEADING },
    { " failing", "^\\s+[1-9]\\d* failing$", SIGN_HEADING },
    { "● ", "^\\s*● (.* › |Test suite failed)", SIGN_HEADING },
    { "[FAIL]", "^\\[FAIL\\]|\\[FAIL\\]$", SIGN_HEADING },

    /* Tests that pass */
    { "[       OK ]|--- PASS: ", NULL, SIGN_PASS },
    { " Passed ", "Test +#\\d+: ", SIGN_PASS },
    { "ok |ok\t| ok|PASS", "^(ok\\s|PASS\\b)|\\.\\.\\. ok$|\\bPASSED\\b", SIGN_PASS },

    /* Shapes, of any tool */
    { " exited with ", " exited with [1-9]", SIGN_EXIT },
    { "exited with |exit code |exit status ", "\\bexit(ed with)? (code|status) [1-9]", SIGN_SHAPE },
    { "Error|Exception",
      "^\\s*(Uncaught )?[\\w.:]*(Error|Exception)( \\[\\w+\\])?: ", SIGN_LIKELY },
    { "Fatal error: |Parse error: ", NULL, SIGN_LIKELY },
    { " FAILED", "\\D FAILED$", SIGN_LIKELY },
    { " failed on line ", " failed on line \\d", SIGN_LIKELY }, /* As in Erlang's Common Test */
    { "Failure|Error|Failed test", "^(\\s*#\\s+Failed test|(Failure|Error)(:$| →| ->))",
      SIGN_LIKELY },
    { "error", "^\\s*\\d+:\\d+ +error |\\berror [A-Z]+\\d+: ", SIGN_LIKELY },
    { "FAIL", "^\\s*FAIL +\\S|\\s(FAIL|FAILURE)$", SIGN_LIKELY },
    { "✗|✖|✘|✕|❌", NULL, SIGN_LIKELY },
    { ": E|: F|: W|: C", "^\\S+:\\d+:\\d+: [EFWC](\\d+|:)", SIGN_LIKELY },
    { "rror|RROR|atal|ATAL|ERR!",
      "^\\W*(?i:error|fatal)\\b|(\\berror|Error|ERROR|\\bfatal|FATAL)( "
      "\\w+)?:|ERR!|\\s(error|ERROR)  ",
      SIGN_SHAPE },
    { "Exception", "Exception(:|$)|^Exception in ", SIGN_SHAPE },
    { "FAIL|ailed|ailure",
      "\\bFAIL(ED|URES?)?\\b|^\\W*Fail(ed|ures?)\\b|\\bfailed([.:!]|$| (to|with|on) )",
      SIGN_SHAPE },
    { "Segmentation fault|core dumped|command not found|Permission denied|No such file or "
      "directory",
      NULL, SIGN_SHAPE },
    { "Could not |Cannot |Unable to |Couldn't |Can't ", "^\\W*(Could|Can|Unable)", SIGN_SHAPE },
    { 0 },
};

const char *const log_lookalikes[] = {
    "^ *\\d+ \\| ", /* Source that a compiler quotes */
    "^(?:(?!error).)*?: (warning|note)[: ]",
    "^\\W*(?i:warn(ing)?)\\b(?!: (\\w+Sanitizer|DATA RACE))",
    "^-- (Performing Test|Looking for|Check|Could NOT)|^checking ", /* Probes that may fail */
    "^\\s*(✓|✔)",
    "^Commit message: |^\\s+\".*\"$", /* Quoted by the git plugin, or by a test that expects it */
    "No rule to make target [`']\\w*clean'",
    "Terminated signal terminated program", /* Someone stopped the compiler */
    NULL,
};
