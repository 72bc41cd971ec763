// The types that the pages' JSDoc names. Those of the API have the fields that the pages read;
// docs/dashboard.md describes them all.

/** What `el` takes: text, nodes, attributes, or lists of these. The rest is left out. */
type Content = Node | string | number | false | null | undefined | Attributes | Content[];
type Attributes = { [name: string]: string | number | boolean | null | undefined | Style };
type Style = { width?: string; height?: string; left?: string };
/** Changes to the address. Null, undefined and "" take a parameter out. */
type Changes = Record<string, string | number | string[] | null | undefined>;

/** `parts` are what the route's pattern has captured. */
interface Page<Data> {
  /** The parameters of the address that `load` reads. A change in any other only redraws. */
  loadsBy: RegExp;
  load(...parts: string[]): Promise<Data>;
  draw(data: Data): Content;
  refreshMs?(data: Data): number | null;
}

interface Paged<Item> { items: Item[]; total: number; page: number; next_page: number | null }

interface Health {
  problems: { part: string; text: string; effect: string | null }[];
  pauses: { text: string }[];
}

interface Repo { name: string }

/** A pull request, a branch or a merge queue, as the owner of a run or a build. */
interface Owner { repo: string; number?: number | null; branch: string | null; subject: string }

interface Pull {
  repo: string; number: number; title: string | null; author: string | null; url: string;
  open: boolean; head: string; base: string; reason: string | null; standing: string;
  waits_for: string | null; waiting_since_ms: number | null; updated_ms: number | null;
  current_run: Run | null;
}
interface PullList extends Paged<Pull> { counts: Record<string, number> }
interface CommitStatus { context: string; state: string; description: string }
interface PullEvent { accepted: boolean; text: string; base: string | null; judged_ms: number }

interface Breakage {
  job: string; last_good: string | null; first_bad: string; fixed_at: string | null;
  failed_tests: string[];
}
interface Branch extends Owner {
  repo_url: string; tested: boolean; reason: string | null; current_run: Run | null;
  broken: Breakage[]; fixed: Breakage[];
}

interface Titled { number: number; title: string | null; author: string | null }
interface Entry extends Titled {
  place: number; state: string; batch: number | null; run: number | null; reason: string | null;
  entered_ms: number;
}
interface Departure extends Titled {
  outcome: string; reason: string; run: number | null; entered_ms: number; left_ms: number;
}
interface Search { job: string; runs: (Run & { job_state: string })[] }
interface MergeQueue extends Owner {
  repo_url: string; reason: string | null; pulls: Entry[]; search?: Search | null;
}
interface MergeGroup extends Owner { number: number; reason: string | null }

interface Run extends Owner {
  run: number; repo_url: string; state: string; started_for: string; ending: string | null;
  pulls: number[]; head: string; source_branch: string | null; base: string; target: string;
  inspector: string | null; asked_by: string | null; cancelled_by: string | null;
  cancel_reason: string | null; created_ms: number; ended_ms: number | null;
  counts: Record<string, number>;
}
interface Forecast {
  server: string; runner: string | null; place: number | null; expected_start_ms: number | null;
  expected_end_ms: number | null;
}
interface WholeRun extends Run {
  replaced_by: number | null; forecasts: Forecast[]; advice: { kind: string; text: string }[];
  tree: { directory: string; git: string; autotester: string | null } | null;
  links: { name: string; url: string }[];
  breakdown: {
    figures: Figures; hints: { axis: string; value: string }[]; projects: Project[]; runners: Group[];
  };
}
interface Figures {
  jobs: number; passed: number; failed: number; error: number; blocked: number; unfinished: number;
  flaky: number; carried: number; ran_ms: number; waited_ms: number; longest_ms: number;
  cache_hits: number | null; cache_requests: number | null;
}
interface Group { name: string; suspect: boolean; figures: Figures }
interface Project { name: string | null; figures: Figures; axes: { name: string; values: Group[] }[] }

interface Job {
  name: string; family: string; axes: Record<string, string>; runner: string | null;
  needs: string[]; required: boolean; state: string; flaky: boolean; passed_on_retest: boolean;
  target_broken_at: string | null; also_failing_on: number[]; carried_from: number | null;
  carried_from_pull: number | null; builds: Build[];
}
interface BuildOutline {
  attempt: number; state: string; server: string; waits_for: string | null; why: string | null;
  url: string | null; build_number: number | null; wanted_ms: number; started_ms: number | null;
  waited_ms: number; ran_ms: number;
}
interface Build extends BuildOutline {
  cause: string | null; failed_test_count: number; log: string[]; log_kind: string | null;
  failed_tests: { name: string; message: string | null }[];
  steps: { name: string; state: string | null; ran_ms: number }[];
}
interface QueuedBuild extends BuildOutline, Owner {
  run: number; job: string; runner: string | null; turn: number | null;
  expected_start_ms: number | null; expected_end_ms: number | null;
}

/** All that a run's page shows. `telling` are the axes that tell its jobs apart. */
interface RunData {
  subject: Partial<Pull>; run: WholeRun; jobs: Job[]; telling: Set<string>; end: number;
}

interface Runner { name: string; max_builds: number; used: number; waiting: number }
interface Server {
  name: string; url: string | null; problem: string | null; max_builds: number | null;
  running: number; queued: number; waiting: number; runners: Runner[];
}

interface Sample { number: number; run: number; attempt: number; state: string; flaky: boolean; ran_ms: number }
interface Trend {
  name: string; results: number; passed: number; failed: number; error: number; flaky: number;
  pass_rate: number; mean_ran_ms: number; longest_ms: number; mean_waited_ms: number;
  spent_ms: number; saved_ms: number; recent: Sample[]; last_failure: Sample | null;
}
interface MachineTime {
  spent_ms: number; saved_ms: number; reused_ms: number; stopped_ms: number;
  other_jobs: { name: string; spent_ms: number }[];
}
