-- A database as the first release wrote it. Never edit it; add a file for each new format.
BEGIN TRANSACTION;
CREATE TABLE branches (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,serial BIGINT NOT NULL DEFAULT 0,wanted TEXT NOT NULL DEFAULT '',since_s BIGINT NOT NULL DEFAULT 0,due_at BIGINT NOT NULL DEFAULT 0,failures BIGINT NOT NULL DEFAULT 0,error TEXT NOT NULL DEFAULT '',pushed_ms BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, number));
CREATE TABLE builds (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,run BIGINT NOT NULL DEFAULT 0,job BIGINT NOT NULL DEFAULT 0,attempt BIGINT NOT NULL DEFAULT 0,server TEXT NOT NULL DEFAULT '',path TEXT NOT NULL DEFAULT '',head TEXT NOT NULL DEFAULT '',queue_timeout_ms BIGINT NOT NULL DEFAULT 0,timeout_ms BIGINT NOT NULL DEFAULT 0,wanted_ms BIGINT NOT NULL DEFAULT 0,wish BIGINT NOT NULL DEFAULT 0,state BIGINT NOT NULL DEFAULT 0,verdict BIGINT NOT NULL DEFAULT 0,cause BIGINT NOT NULL DEFAULT 0,detail TEXT NOT NULL DEFAULT '',wait BIGINT NOT NULL DEFAULT 0,place BIGINT NOT NULL DEFAULT 0,marker TEXT NOT NULL DEFAULT '',sent TEXT NOT NULL DEFAULT '',defaults TEXT NOT NULL DEFAULT '',posts BIGINT NOT NULL DEFAULT 0,number_floor BIGINT NOT NULL DEFAULT 0,session TEXT NOT NULL DEFAULT '',queue_id BIGINT NOT NULL DEFAULT 0,build_number BIGINT NOT NULL DEFAULT 0,jenkins_started_ms BIGINT NOT NULL DEFAULT 0,posted_ms BIGINT NOT NULL DEFAULT 0,started_ms BIGINT NOT NULL DEFAULT 0,ended_ms BIGINT NOT NULL DEFAULT 0,duration_ms BIGINT NOT NULL DEFAULT 0,agent_wait_ms BIGINT NOT NULL DEFAULT 0,excused_ms BIGINT NOT NULL DEFAULT 0,missing_ms BIGINT NOT NULL DEFAULT 0,stopped_ms BIGINT NOT NULL DEFAULT 0,stops BIGINT NOT NULL DEFAULT 0,watch_until_ms BIGINT NOT NULL DEFAULT 0,log_lines BIGINT NOT NULL DEFAULT 0,explained BIGINT NOT NULL DEFAULT 0,failed_test_count BIGINT NOT NULL DEFAULT 0,failed_tests TEXT NOT NULL DEFAULT '',excerpt TEXT NOT NULL DEFAULT '',excerpt_is_tail BIGINT NOT NULL DEFAULT 0,kind BIGINT NOT NULL DEFAULT 0,cache_stats BIGINT NOT NULL DEFAULT 0,repeats_all BIGINT NOT NULL DEFAULT 0,workflow_run BIGINT NOT NULL DEFAULT 0,workflow_attempt BIGINT NOT NULL DEFAULT 0,cache_counted BIGINT NOT NULL DEFAULT 0,cache_hits BIGINT NOT NULL DEFAULT 0,cache_requests BIGINT NOT NULL DEFAULT 0,cache_percentage TEXT NOT NULL DEFAULT '',steps TEXT NOT NULL DEFAULT '',artifacts TEXT NOT NULL DEFAULT '',is_pipeline BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, number, run, job, attempt));
INSERT INTO "builds" VALUES(5000000002,2,1,0,1,'main','gcc','d651e5c274d52045d6d192c780ddee962a49c08f',43200000,21600000,1798234169712,0,4,2,1,'FAILURE',0,0,'eba48035-1ee3-46ac-a8f7-97a8e67e6a72','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/outsider/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"d651e5c274d52045d6d192c780ddee962a49c08f","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"cda275fd4fcf9e4c6596ff89f4d175f59f90dd56","PULLREQUESTNUM":"2","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','{}',1,1,'baa1b92d',1,1,1798234169802,1798234169778,1798234169802,1798234169824,18,0,0,0,0,0,0,10,1,1,'{"io.Read.eof":"assertion failed"}','a.c:1:1: error: no
Finished: FAILURE',0,0,0,0,0,0,0,0,0,'','[]','{}',0);
INSERT INTO "builds" VALUES(5000000002,2,2,0,1,'main','gcc','d651e5c274d52045d6d192c780ddee962a49c08f',43200000,21600000,1798234170299,0,4,1,0,'',0,0,'6dc7890f-f5ce-4e65-bac9-2c1a700d9622','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/outsider/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"d651e5c274d52045d6d192c780ddee962a49c08f","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"cda275fd4fcf9e4c6596ff89f4d175f59f90dd56","PULLREQUESTNUM":"2","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','{}',1,2,'baa1b92d',2,2,1798234170343,1798234170332,1798234170343,1798234170409,3,0,0,0,0,0,0,10,0,0,'{}','',0,0,0,0,0,0,0,0,0,'','[]','{}',0);
INSERT INTO "builds" VALUES(5000000002,2,2,1,1,'main','clang','d651e5c274d52045d6d192c780ddee962a49c08f',43200000,21600000,1798234170469,0,4,1,0,'',0,0,'b0cb6acd-9fc7-4008-828a-d41cacdbe768','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/outsider/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"d651e5c274d52045d6d192c780ddee962a49c08f","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"cda275fd4fcf9e4c6596ff89f4d175f59f90dd56","PULLREQUESTNUM":"2","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','{}',1,1,'baa1b92d',3,1,1798234170582,1798234170567,1798234170582,1798234170604,1,0,0,0,0,0,0,10,0,0,'{}','',0,0,0,0,0,0,0,0,0,'','[]','{}',0);
INSERT INTO "builds" VALUES(5000000002,4,1,0,1,'main','gcc','6f1e3911d5785ec3de233ac993c3b4431f949d98',43200000,21600000,1798234172206,0,3,0,0,'',0,0,'52f9c08d-6215-4356-b123-394b8018d23a','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"6f1e3911d5785ec3de233ac993c3b4431f949d98","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"463600a8ddc7666102e094cec75987a37229c00e","PULLREQUESTNUM":"4","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','{}',1,3,'baa1b92d',4,3,1798234172265,1798234172249,1798234172265,0,0,0,0,0,0,0,0,10,0,0,'{}','',0,0,0,0,0,0,0,0,0,'','[]','{}',0);
CREATE TABLE git_tasks (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,serial BIGINT NOT NULL DEFAULT 0,head TEXT NOT NULL DEFAULT '',branch TEXT NOT NULL DEFAULT '',due_at BIGINT NOT NULL DEFAULT 0,failures BIGINT NOT NULL DEFAULT 0,error TEXT NOT NULL DEFAULT '',finished_ms BIGINT NOT NULL DEFAULT 0,target TEXT NOT NULL DEFAULT '',merged TEXT NOT NULL DEFAULT '',conflicts TEXT NOT NULL DEFAULT '',changed TEXT NOT NULL DEFAULT '',too_many_changes BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, number));
INSERT INTO "git_tasks" VALUES(5000000002,5,1798234173623,'3c8bc615756f82c51ee4a80f71039d680b96933c','develop',0,0,'',1798234173917,'0beda39e82d5bb168cd13110a9a81f25c3252776','','["x.txt"]','["x.txt"]',0);
CREATE TABLE jobs (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,run BIGINT NOT NULL DEFAULT 0,job BIGINT NOT NULL DEFAULT 0,name TEXT NOT NULL DEFAULT '',definition TEXT NOT NULL DEFAULT '',server TEXT NOT NULL DEFAULT '',path TEXT NOT NULL DEFAULT '',parameters TEXT NOT NULL DEFAULT '',offered TEXT NOT NULL DEFAULT '',unsafe TEXT NOT NULL DEFAULT '',carriers TEXT NOT NULL DEFAULT '',same_as TEXT NOT NULL DEFAULT '',queue_timeout_ms BIGINT NOT NULL DEFAULT 0,timeout_ms BIGINT NOT NULL DEFAULT 0,required BIGINT NOT NULL DEFAULT 0,state BIGINT NOT NULL DEFAULT 0,needs TEXT NOT NULL DEFAULT '',retries BIGINT NOT NULL DEFAULT 0,context TEXT NOT NULL DEFAULT '',earlier_builds BIGINT NOT NULL DEFAULT 0,target TEXT NOT NULL DEFAULT '',carried_from BIGINT NOT NULL DEFAULT 0,failed_before BIGINT NOT NULL DEFAULT 0,family TEXT NOT NULL DEFAULT '',axes TEXT NOT NULL DEFAULT '',runner TEXT NOT NULL DEFAULT '',kind BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, number, run, job));
INSERT INTO "jobs" VALUES(5000000002,2,1,0,'gcc','be8931f8f5ad1449cc80e675e0c3d3a52fc0ecb53f705ea668d4b4bbc2bd0946','main','gcc','{}','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/outsider/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"d651e5c274d52045d6d192c780ddee962a49c08f","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"cda275fd4fcf9e4c6596ff89f4d175f59f90dd56","PULLREQUESTNUM":"2","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','[]','["KOKKOSKERNELS_SOURCE_SHA"]','',43200000,21600000,1,4,'[]',0,'gcc',0,'cda275fd4fcf9e4c6596ff89f4d175f59f90dd56',0,0,'gcc','{}','',0);
INSERT INTO "jobs" VALUES(5000000002,2,1,1,'clang','60b73d8db9345b3d564fdc98c47b5087a8fa3f99433c11d7e1aa5e36b30a4b2b','main','clang','{}','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/outsider/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"d651e5c274d52045d6d192c780ddee962a49c08f","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"cda275fd4fcf9e4c6596ff89f4d175f59f90dd56","PULLREQUESTNUM":"2","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','[]','["KOKKOSKERNELS_SOURCE_SHA"]','',43200000,21600000,1,8,'["gcc"]',0,'clang',0,'cda275fd4fcf9e4c6596ff89f4d175f59f90dd56',0,0,'clang','{}','',0);
INSERT INTO "jobs" VALUES(5000000002,2,2,0,'gcc','be8931f8f5ad1449cc80e675e0c3d3a52fc0ecb53f705ea668d4b4bbc2bd0946','main','gcc','{}','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/outsider/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"d651e5c274d52045d6d192c780ddee962a49c08f","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"cda275fd4fcf9e4c6596ff89f4d175f59f90dd56","PULLREQUESTNUM":"2","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','[]','["KOKKOSKERNELS_SOURCE_SHA"]','',43200000,21600000,1,3,'[]',0,'gcc',0,'cda275fd4fcf9e4c6596ff89f4d175f59f90dd56',0,1,'gcc','{}','',0);
INSERT INTO "jobs" VALUES(5000000002,2,2,1,'clang','60b73d8db9345b3d564fdc98c47b5087a8fa3f99433c11d7e1aa5e36b30a4b2b','main','clang','{}','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/outsider/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"d651e5c274d52045d6d192c780ddee962a49c08f","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"cda275fd4fcf9e4c6596ff89f4d175f59f90dd56","PULLREQUESTNUM":"2","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','[]','["KOKKOSKERNELS_SOURCE_SHA"]','',43200000,21600000,1,3,'["gcc"]',0,'clang',0,'cda275fd4fcf9e4c6596ff89f4d175f59f90dd56',0,0,'clang','{}','',0);
INSERT INTO "jobs" VALUES(5000000002,4,1,0,'gcc','be8931f8f5ad1449cc80e675e0c3d3a52fc0ecb53f705ea668d4b4bbc2bd0946','main','gcc','{}','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"6f1e3911d5785ec3de233ac993c3b4431f949d98","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"463600a8ddc7666102e094cec75987a37229c00e","PULLREQUESTNUM":"4","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','[]','["KOKKOSKERNELS_SOURCE_SHA"]','',43200000,21600000,1,2,'[]',0,'gcc',0,'463600a8ddc7666102e094cec75987a37229c00e',0,0,'gcc','{}','',0);
INSERT INTO "jobs" VALUES(5000000002,4,1,1,'clang','60b73d8db9345b3d564fdc98c47b5087a8fa3f99433c11d7e1aa5e36b30a4b2b','main','clang','{}','{"KOKKOSKERNELS_SOURCE_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_SOURCE_SHA":"6f1e3911d5785ec3de233ac993c3b4431f949d98","KOKKOSKERNELS_TARGET_REPO":"http://127.0.0.1:36727/kokkos/kokkos-kernels","KOKKOSKERNELS_TARGET_BRANCH":"develop","KOKKOSKERNELS_TARGET_SHA":"463600a8ddc7666102e094cec75987a37229c00e","PULLREQUESTNUM":"4","TEST_REPO_ALIAS":"KOKKOSKERNELS","PR_LABELS":""}','[]','["KOKKOSKERNELS_SOURCE_SHA"]','',43200000,21600000,1,0,'["gcc"]',0,'clang',0,'463600a8ddc7666102e094cec75987a37229c00e',0,0,'clang','{}','',0);
CREATE TABLE judgements (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,event TEXT NOT NULL DEFAULT '',kind BIGINT NOT NULL DEFAULT 0,argument TEXT NOT NULL DEFAULT '',actor TEXT NOT NULL DEFAULT '',actor_id BIGINT NOT NULL DEFAULT 0,head TEXT NOT NULL DEFAULT '',base TEXT NOT NULL DEFAULT '',ruling BIGINT NOT NULL DEFAULT 0,judged_ms BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, number, event));
INSERT INTO "judgements" VALUES(5000000002,2,'label:5000000026',0,'','maintainer',5000000003,'d651e5c274d52045d6d192c780ddee962a49c08f','develop',0,1798234169304);
INSERT INTO "judgements" VALUES(5000000002,2,'comment:5000000034:0',3,'','maintainer',5000000003,'d651e5c274d52045d6d192c780ddee962a49c08f','develop',0,1798234169947);
INSERT INTO "judgements" VALUES(5000000002,2,'merge:2:5000000039:1',8,'maintainer','maintainer',5000000003,'d651e5c274d52045d6d192c780ddee962a49c08f','develop',0,1798234171678);
INSERT INTO "judgements" VALUES(5000000002,5,'label:5000000073',0,'','maintainer',5000000003,'3c8bc615756f82c51ee4a80f71039d680b96933c','develop',0,1798234173623);
CREATE TABLE migrations (version BIGINT PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
CREATE TABLE outbox (repo BIGINT NOT NULL DEFAULT 0,name TEXT NOT NULL DEFAULT '',number BIGINT NOT NULL DEFAULT 0,kind BIGINT NOT NULL DEFAULT 0,comment BIGINT NOT NULL DEFAULT 0,subject TEXT NOT NULL DEFAULT '',head TEXT NOT NULL DEFAULT '',state BIGINT NOT NULL DEFAULT 0,body TEXT NOT NULL DEFAULT '',url TEXT NOT NULL DEFAULT '',urgency BIGINT NOT NULL DEFAULT 0,wanted_seq BIGINT NOT NULL DEFAULT 0,wanted_ms BIGINT NOT NULL DEFAULT 0,due_at BIGINT NOT NULL DEFAULT 0,marker TEXT NOT NULL DEFAULT '',unclear BIGINT NOT NULL DEFAULT 0,remote_id BIGINT NOT NULL DEFAULT 0,sent_digest TEXT NOT NULL DEFAULT '',sent_ms BIGINT NOT NULL DEFAULT 0,failures BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, name));
INSERT INTO "outbox" VALUES(5000000002,'status:d651e5c274d52045d6d192c780ddee962a49c08f:Pre-Test Inspection',2,0,0,'Pre-Test Inspection','d651e5c274d52045d6d192c780ddee962a49c08f',3,'Inspected by maintainer','',0,2,1798234169345,0,'',0,0,'f0c3c1a8b21e0ba4d78a29e168e5d9ec8b15ed88daf4e9daf950a6a2db9a83f6',1798234169369,0);
INSERT INTO "outbox" VALUES(5000000002,'status:d651e5c274d52045d6d192c780ddee962a49c08f:Pull Request AutoTester',2,0,0,'Pull Request AutoTester','d651e5c274d52045d6d192c780ddee962a49c08f',3,'2 jobs passed, merged with develop at cda275fd4f','',0,8,1798234170721,0,'',0,0,'12b18166129d5190b2fa3bffdfa6c02c239ffa1d2276e0fd95b2e2d21007314f',1798234170753,0);
INSERT INTO "outbox" VALUES(5000000002,'status:d651e5c274d52045d6d192c780ddee962a49c08f:Pre-Merge Inspection',2,0,0,'Pre-Merge Inspection','d651e5c274d52045d6d192c780ddee962a49c08f',3,'Approved by maintainer','',0,2,1798234170424,0,'',0,0,'143896a6c69fa30bc989063543042a5b07c3cb6e774b630aadd22b436162f84c',1798234170478,0);
INSERT INTO "outbox" VALUES(5000000002,'2:says:1',2,1,1,'','',0,'### 🔒 Waiting for a maintainer to inspect this

Status Flag ''Pre-Test Inspection'' - Requires Inspection. Tests start once a maintainer has read commit [`d651e5c274`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/d651e5c274d52045d6d192c780ddee962a49c08f).

**Maintainers:** if it is safe to run on the test machines, add the label `AT: PRE-TEST INSPECTED`, or comment `/ok-to-test d651e5c274d52045d6d192c780ddee962a49c08f`. A label within 2 s of a push does not count. Each push needs a new inspection.','',1,1,1798234168180,0,'21d0d13b-3c4f-44b8-92f7-99268869fe2d',0,5000000024,'04ea6ea10e5c06718aa32f01135293d4bd309f25533279f05286ecfd7770bc6d',1798234168280,0);
INSERT INTO "outbox" VALUES(5000000002,'2:label:5000000026',2,2,0,'AT: PRE-TEST INSPECTED','',0,'','',1,1,1798234169345,0,'',0,0,'74d01a0c051c963d9a9b8ab9dbeab1723f0ad8534ea9fa6a942f358d7fa011b4',1798234169398,0);
INSERT INTO "outbox" VALUES(5000000002,'2:says:2',2,1,2,'','',0,'### 🚀 STARTED 2 jobs

Status Flag ''Pre-Test Inspection'' - SUCCESS: commit [`d651e5c274`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/d651e5c274d52045d6d192c780ddee962a49c08f) was INSPECTED by maintainer.

Status Flag ''Pull Request AutoTester'' - Testing Jenkins Projects:

Commit [`d651e5c274`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/d651e5c274d52045d6d192c780ddee962a49c08f) merged with `develop` at [`cda275fd4f`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/cda275fd4fcf9e4c6596ff89f4d175f59f90dd56), started after inspection by maintainer.

| Job | Build | Status | Waited | Ran |
|---|---|---|--:|--:|
| `gcc` | [#1](http://127.0.0.1:42027/job/gcc/1/) | ❌ FAILED | 0m 00s | 0m 00s |
| `clang` |  | ⛔ BLOCKED (needs `gcc`) |  |  |

<details><summary>Repositories and parameters</summary>

| Alias | Repository | Branch | SHA |
|---|---|---|---|
| `KOKKOSKERNELS` source | `outsider/kokkos-kernels` | `change-2` | `d651e5c274d52045d6d192c780ddee962a49c08f` |
| `KOKKOSKERNELS` target | `kokkos/kokkos-kernels` | `develop` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` |

Author: outsider. The merge of source and target is `d651e5c274d52045d6d192c780ddee962a49c08f`.

| Parameter | Value | Sent to |
|---|---|---|
| `KOKKOSKERNELS_SOURCE_REPO` | `http://127.0.0.1:36727/outsider/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_SOURCE_SHA` | `d651e5c274d52045d6d192c780ddee962a49c08f` | all jobs |
| `KOKKOSKERNELS_TARGET_REPO` | `http://127.0.0.1:36727/kokkos/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_TARGET_BRANCH` | `develop` | all jobs |
| `KOKKOSKERNELS_TARGET_SHA` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` | all jobs |
| `PULLREQUESTNUM` | `2` | all jobs |
| `TEST_REPO_ALIAS` | `KOKKOSKERNELS` | all jobs |
| `PR_LABELS` | *(empty)* | all jobs |

</details>','',2,3,1798234169904,0,'bd4c3eb5-27d0-4a07-a923-62b0f281b7da',0,5000000030,'dce43ca1bdb5e8f3cc4ff7939876c66b24c90f529ee8b7b2719efc5484a92c8c',1798234169965,0);
INSERT INTO "outbox" VALUES(5000000002,'2:says:3',2,1,3,'','',0,'### ❌ 1 of 2 jobs failed (1 blocked)

Status Flag ''Pull Request AutoTester'' - Jenkins Testing: 1 or more Jobs FAILED

- [`gcc`](http://127.0.0.1:42027/job/gcc/1/) failed: Jenkins reports `FAILURE`.

1 test failed in `gcc`:

- `io.Read.eof`: `assertion failed`

The first error found in the log of `gcc`:

```text
a.c:1:1: error: no
Finished: FAILURE
```

To get the tree that was tested:

```text
autotester checkout --repo http://127.0.0.1:36727/kokkos/kokkos-kernels --source d651e5c274d52045d6d192c780ddee962a49c08f --target cda275fd4fcf9e4c6596ff89f4d175f59f90dd56 pr-2
```

Push a fix or, if the change is not to blame, comment `/retest` or add the label `AT: RETEST` to repeat what did not pass.

Commit [`d651e5c274`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/d651e5c274d52045d6d192c780ddee962a49c08f) merged with `develop` at [`cda275fd4f`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/cda275fd4fcf9e4c6596ff89f4d175f59f90dd56), started after inspection by maintainer.

| Job | Build | Status | Waited | Ran |
|---|---|---|--:|--:|
| `gcc` | [#1](http://127.0.0.1:42027/job/gcc/1/) | ❌ FAILED | 0m 00s | 0m 00s |
| `clang` |  | ⛔ BLOCKED (needs `gcc`) |  |  |

<details><summary>Repositories and parameters</summary>

| Alias | Repository | Branch | SHA |
|---|---|---|---|
| `KOKKOSKERNELS` source | `outsider/kokkos-kernels` | `change-2` | `d651e5c274d52045d6d192c780ddee962a49c08f` |
| `KOKKOSKERNELS` target | `kokkos/kokkos-kernels` | `develop` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` |

Author: outsider. The merge of source and target is `d651e5c274d52045d6d192c780ddee962a49c08f`.

| Parameter | Value | Sent to |
|---|---|---|
| `KOKKOSKERNELS_SOURCE_REPO` | `http://127.0.0.1:36727/outsider/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_SOURCE_SHA` | `d651e5c274d52045d6d192c780ddee962a49c08f` | all jobs |
| `KOKKOSKERNELS_TARGET_REPO` | `http://127.0.0.1:36727/kokkos/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_TARGET_BRANCH` | `develop` | all jobs |
| `KOKKOSKERNELS_TARGET_SHA` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` | all jobs |
| `PULLREQUESTNUM` | `2` | all jobs |
| `TEST_REPO_ALIAS` | `KOKKOSKERNELS` | all jobs |
| `PR_LABELS` | *(empty)* | all jobs |

</details>','',0,1,1798234169904,0,'03af0746-0d99-490e-b317-a745dd91b0f4',0,5000000033,'dff28282b579cd8d2d088dee2848f6421f83345f834c9157e4c701ec66dfc3b1',1798234169937,0);
INSERT INTO "outbox" VALUES(5000000002,'2:reacts:5000000034',2,4,0,'+1','',0,'','',1,1,1798234169999,0,'',0,5000000034,'74d01a0c051c963d9a9b8ab9dbeab1723f0ad8534ea9fa6a942f358d7fa011b4',1798234170039,0);
INSERT INTO "outbox" VALUES(5000000002,'2:says:4',2,1,4,'','',0,'### 🚀 STARTED 2 jobs

Status Flag ''Pull Request AutoTester'' - Testing Jenkins Projects:

Commit [`d651e5c274`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/d651e5c274d52045d6d192c780ddee962a49c08f) merged with `develop` at [`cda275fd4f`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/cda275fd4fcf9e4c6596ff89f4d175f59f90dd56), started as a retest for maintainer.

| Job | Build | Status | Waited | Ran |
|---|---|---|--:|--:|
| `gcc` | [#2](http://127.0.0.1:42027/job/gcc/2/) | ✅ PASSED (flaky) | 0m 00s | 0m 00s |
| `clang` | [#1](http://127.0.0.1:42027/job/clang/1/) | ✅ PASSED | 0m 00s | 0m 00s |

*Flaky:* it failed and then passed for the same commit.

<details><summary>Repositories and parameters</summary>

| Alias | Repository | Branch | SHA |
|---|---|---|---|
| `KOKKOSKERNELS` source | `outsider/kokkos-kernels` | `change-2` | `d651e5c274d52045d6d192c780ddee962a49c08f` |
| `KOKKOSKERNELS` target | `kokkos/kokkos-kernels` | `develop` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` |

Author: outsider. The merge of source and target is `d651e5c274d52045d6d192c780ddee962a49c08f`.

| Parameter | Value | Sent to |
|---|---|---|
| `KOKKOSKERNELS_SOURCE_REPO` | `http://127.0.0.1:36727/outsider/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_SOURCE_SHA` | `d651e5c274d52045d6d192c780ddee962a49c08f` | all jobs |
| `KOKKOSKERNELS_TARGET_REPO` | `http://127.0.0.1:36727/kokkos/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_TARGET_BRANCH` | `develop` | all jobs |
| `KOKKOSKERNELS_TARGET_SHA` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` | all jobs |
| `PULLREQUESTNUM` | `2` | all jobs |
| `TEST_REPO_ALIAS` | `KOKKOSKERNELS` | all jobs |
| `PR_LABELS` | *(empty)* | all jobs |

</details>','',2,5,1798234170721,0,'43554712-a13c-4fe6-b8ea-84b14b45df8c',0,5000000040,'bf8d75dbda46800a30d5dbe95e052365f94375cabe8e608227c7c0ac74a336b0',1798234170794,0);
INSERT INTO "outbox" VALUES(5000000002,'2:says:5',2,1,5,'','',0,'### ✅ 2 of 2 jobs passed (1 flaky)

Status Flag ''Pull Request AutoTester'' - Jenkins Testing: all Jobs PASSED

Status Flag ''Pre-Merge Inspection'' - SUCCESS: this commit was INSPECTED AND APPROVED by [ maintainer ].

Status Flag ''Pull Request AutoTester'' - The bot will merge this pull request.

Commit [`d651e5c274`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/d651e5c274d52045d6d192c780ddee962a49c08f) merged with `develop` at [`cda275fd4f`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/cda275fd4fcf9e4c6596ff89f4d175f59f90dd56), started as a retest for maintainer.

| Job | Build | Status | Waited | Ran |
|---|---|---|--:|--:|
| `gcc` | [#2](http://127.0.0.1:42027/job/gcc/2/) | ✅ PASSED (flaky) | 0m 00s | 0m 00s |
| `clang` | [#1](http://127.0.0.1:42027/job/clang/1/) | ✅ PASSED | 0m 00s | 0m 00s |

*Flaky:* it failed and then passed for the same commit.

<details><summary>Repositories and parameters</summary>

| Alias | Repository | Branch | SHA |
|---|---|---|---|
| `KOKKOSKERNELS` source | `outsider/kokkos-kernels` | `change-2` | `d651e5c274d52045d6d192c780ddee962a49c08f` |
| `KOKKOSKERNELS` target | `kokkos/kokkos-kernels` | `develop` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` |

Author: outsider. The merge of source and target is `d651e5c274d52045d6d192c780ddee962a49c08f`.

| Parameter | Value | Sent to |
|---|---|---|
| `KOKKOSKERNELS_SOURCE_REPO` | `http://127.0.0.1:36727/outsider/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_SOURCE_SHA` | `d651e5c274d52045d6d192c780ddee962a49c08f` | all jobs |
| `KOKKOSKERNELS_TARGET_REPO` | `http://127.0.0.1:36727/kokkos/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_TARGET_BRANCH` | `develop` | all jobs |
| `KOKKOSKERNELS_TARGET_SHA` | `cda275fd4fcf9e4c6596ff89f4d175f59f90dd56` | all jobs |
| `PULLREQUESTNUM` | `2` | all jobs |
| `TEST_REPO_ALIAS` | `KOKKOSKERNELS` | all jobs |
| `PR_LABELS` | *(empty)* | all jobs |

</details>','',0,1,1798234170721,0,'37a81c5a-be5e-4113-a996-78119ebfe0f4',0,5000000045,'d8bb731b1c406d931b83801ae81a532192d6e90f965e26b396f8272331a2df5d',1798234170780,0);
INSERT INTO "outbox" VALUES(5000000002,'status:2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35:Pre-Test Inspection',3,0,0,'Pre-Test Inspection','2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35',2,'A maintainer must inspect this commit and add the label AT: PRE-TEST INSPECTED','',1,1,1798234171793,0,'',0,0,'c4942e9ce196ad6f8d017cb6453e447f239a2706254bd76111722a4fb647f226',1798234171813,0);
INSERT INTO "outbox" VALUES(5000000002,'status:2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35:Pull Request AutoTester',3,0,0,'Pull Request AutoTester','2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35',2,'Waiting for a maintainer to inspect this commit','',1,1,1798234171793,0,'',0,0,'f6c4b505e4e2e46f254ec31c04e7eb522976f13ad4b91a0c7c66d8c0d612fa87',1798234171853,0);
INSERT INTO "outbox" VALUES(5000000002,'status:2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35:Pre-Merge Inspection',3,0,0,'Pre-Merge Inspection','2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35',2,'Waiting for maintainers to approve this commit: 0 of 1 approval','',1,1,1798234171793,0,'',0,0,'a1d74864635c96261df36a1b650b51893d8e5c9495668e21521248b404830360',1798234171918,0);
INSERT INTO "outbox" VALUES(5000000002,'3:says:1',3,1,1,'','',0,'### 🔒 Waiting for a maintainer to inspect this

Status Flag ''Pre-Test Inspection'' - Requires Inspection. Tests start once a maintainer has read commit [`2eb01c8c16`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35).

**Maintainers:** if it is safe to run on the test machines, add the label `AT: PRE-TEST INSPECTED`, or comment `/ok-to-test 2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35`. A label within 2 s of a push does not count. Each push needs a new inspection.','',1,1,1798234171793,0,'922b6f9f-46c5-4128-912b-16a298d42a4c',0,5000000059,'d266c2d674e726b76c496171a405341c2fa82582d3c8aff144d3ba442f59daa0',1798234171925,0);
INSERT INTO "outbox" VALUES(5000000002,'status:6f1e3911d5785ec3de233ac993c3b4431f949d98:Pre-Test Inspection',4,0,0,'Pre-Test Inspection','6f1e3911d5785ec3de233ac993c3b4431f949d98',3,'maintainer is trusted, so no inspection is needed','',0,1,1798234171851,0,'',0,0,'d46d24d3f7503b8ef77b28dba4ec8ab1e4043017c316d2bbf44a24f180072438',1798234171891,0);
INSERT INTO "outbox" VALUES(5000000002,'status:6f1e3911d5785ec3de233ac993c3b4431f949d98:Pull Request AutoTester',4,0,0,'Pull Request AutoTester','6f1e3911d5785ec3de233ac993c3b4431f949d98',2,'Testing (0 of 2 jobs finished)','',2,2,1798234172227,0,'',0,0,'36d04c0a84fd9df93ef2af759b6dde102b720b8f483b6978d6efb4220e043f43',1798234172338,0);
INSERT INTO "outbox" VALUES(5000000002,'status:6f1e3911d5785ec3de233ac993c3b4431f949d98:Pre-Merge Inspection',4,0,0,'Pre-Merge Inspection','6f1e3911d5785ec3de233ac993c3b4431f949d98',2,'Waiting for maintainers to approve this commit: 0 of 1 approval','',1,1,1798234171851,0,'',0,0,'a1d74864635c96261df36a1b650b51893d8e5c9495668e21521248b404830360',1798234171974,0);
INSERT INTO "outbox" VALUES(5000000002,'4:says:1',4,1,1,'','',0,'### 🚀 STARTED 2 jobs

Status Flag ''Pull Request AutoTester'' - Testing Jenkins Projects:

Commit [`6f1e3911d5`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/6f1e3911d5785ec3de233ac993c3b4431f949d98) merged with `develop` at [`463600a8dd`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/463600a8ddc7666102e094cec75987a37229c00e), started because maintainer is a trusted author.

| Job | Build | Status | Waited | Ran |
|---|---|---|--:|--:|
| `gcc` | [#3](http://127.0.0.1:42027/job/gcc/3/) | ▶️ STARTED | 0m 00s |  |
| `clang` |  | ⏳ WAITING (needs `gcc`) |  |  |

<details><summary>Repositories and parameters</summary>

| Alias | Repository | Branch | SHA |
|---|---|---|---|
| `KOKKOSKERNELS` source | `kokkos/kokkos-kernels` | `change-4` | `6f1e3911d5785ec3de233ac993c3b4431f949d98` |
| `KOKKOSKERNELS` target | `kokkos/kokkos-kernels` | `develop` | `463600a8ddc7666102e094cec75987a37229c00e` |

Author: maintainer. The merge of source and target is `6f1e3911d5785ec3de233ac993c3b4431f949d98`.

| Parameter | Value | Sent to |
|---|---|---|
| `KOKKOSKERNELS_SOURCE_REPO` | `http://127.0.0.1:36727/kokkos/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_SOURCE_SHA` | `6f1e3911d5785ec3de233ac993c3b4431f949d98` | all jobs |
| `KOKKOSKERNELS_TARGET_REPO` | `http://127.0.0.1:36727/kokkos/kokkos-kernels` | all jobs |
| `KOKKOSKERNELS_TARGET_BRANCH` | `develop` | all jobs |
| `KOKKOSKERNELS_TARGET_SHA` | `463600a8ddc7666102e094cec75987a37229c00e` | all jobs |
| `PULLREQUESTNUM` | `4` | all jobs |
| `TEST_REPO_ALIAS` | `KOKKOSKERNELS` | all jobs |
| `PR_LABELS` | *(empty)* | all jobs |

</details>','',2,3,1798234172523,0,'bccaf4a5-1a9f-4bb8-9992-e3b79fc93703',0,5000000062,'9a6c0068a24f137d90df0c33d7315c56c851656ab2952ef7a047dc835dfc79a1',1798234172603,0);
INSERT INTO "outbox" VALUES(5000000002,'status:3c8bc615756f82c51ee4a80f71039d680b96933c:Pre-Test Inspection',5,0,0,'Pre-Test Inspection','3c8bc615756f82c51ee4a80f71039d680b96933c',3,'Inspected by maintainer','',0,2,1798234173655,0,'',0,0,'f0c3c1a8b21e0ba4d78a29e168e5d9ec8b15ed88daf4e9daf950a6a2db9a83f6',1798234173688,0);
INSERT INTO "outbox" VALUES(5000000002,'status:3c8bc615756f82c51ee4a80f71039d680b96933c:Pull Request AutoTester',5,0,0,'Pull Request AutoTester','3c8bc615756f82c51ee4a80f71039d680b96933c',0,'Conflicts with develop; the author must merge or rebase: x.txt','',0,3,1798234173964,0,'',0,0,'453a8e9064325566b84076556a4d92b7326b5318d9b1ac6bd9d45f5fc5b03814',1798234173980,0);
INSERT INTO "outbox" VALUES(5000000002,'status:3c8bc615756f82c51ee4a80f71039d680b96933c:Pre-Merge Inspection',5,0,0,'Pre-Merge Inspection','3c8bc615756f82c51ee4a80f71039d680b96933c',2,'Waiting for maintainers to approve this commit: 0 of 1 approval','',1,1,1798234172435,0,'',0,0,'a1d74864635c96261df36a1b650b51893d8e5c9495668e21521248b404830360',1798234172524,0);
INSERT INTO "outbox" VALUES(5000000002,'5:says:1',5,1,1,'','',0,'### 🔒 Waiting for a maintainer to inspect this

Status Flag ''Pre-Test Inspection'' - Requires Inspection. Tests start once a maintainer has read commit [`3c8bc61575`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/3c8bc615756f82c51ee4a80f71039d680b96933c).

**Maintainers:** if it is safe to run on the test machines, add the label `AT: PRE-TEST INSPECTED`, or comment `/ok-to-test 3c8bc615756f82c51ee4a80f71039d680b96933c`. A label within 2 s of a push does not count. Each push needs a new inspection.','',1,1,1798234172435,0,'fdad7acb-b0a6-47eb-8169-c79e030ab3db',0,5000000071,'118c8b50acc00099202e6c9185ee09ce54fd96e7bac39e218981095a89a26d5b',1798234172580,0);
INSERT INTO "outbox" VALUES(5000000002,'5:label:5000000073',5,2,0,'AT: PRE-TEST INSPECTED','',0,'','',1,1,1798234173655,0,'',0,0,'74d01a0c051c963d9a9b8ab9dbeab1723f0ad8534ea9fa6a942f358d7fa011b4',1798234173708,0);
INSERT INTO "outbox" VALUES(5000000002,'5:says:2',5,1,2,'','',0,'### ❌ Cannot be merged, so nothing was built

Status Flag ''Pre-Test Inspection'' - SUCCESS: commit [`3c8bc61575`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/3c8bc615756f82c51ee4a80f71039d680b96933c) was INSPECTED by maintainer.

Status Flag ''Pull Request AutoTester'' - Commit [`3c8bc61575`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/3c8bc615756f82c51ee4a80f71039d680b96933c) conflicts with `develop` at [`0beda39e82`](http://127.0.0.1:36727/kokkos/kokkos-kernels/commit/0beda39e82d5bb168cd13110a9a81f25c3252776) in:

- `x.txt`

Merge or rebase onto `develop`, and push. The bot also tries again whenever that branch moves.','',1,1,1798234173964,0,'502d726f-212c-4bc6-8af2-50f3a1128d49',0,5000000078,'d5bcd720afe083b9a89332958c0a57b000aa731847deae254e0d2d35214e1f8a',1798234174007,0);
CREATE TABLE pulls (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,title TEXT NOT NULL DEFAULT '',author TEXT NOT NULL DEFAULT '',open BIGINT NOT NULL DEFAULT 0,dormant BIGINT NOT NULL DEFAULT 0,head TEXT NOT NULL DEFAULT '',base TEXT NOT NULL DEFAULT '',updated_at BIGINT NOT NULL DEFAULT 0,read_at_s BIGINT NOT NULL DEFAULT 0,head_seen_s BIGINT NOT NULL DEFAULT 0,previous_head TEXT NOT NULL DEFAULT '',previous_head_s BIGINT NOT NULL DEFAULT 0,retargeted_s BIGINT NOT NULL DEFAULT 0,reopened_s BIGINT NOT NULL DEFAULT 0,label_event BIGINT NOT NULL DEFAULT 0,label_seen_ms BIGINT NOT NULL DEFAULT 0,commands_from_s BIGINT NOT NULL DEFAULT 0,inspector TEXT NOT NULL DEFAULT '',inspected TEXT NOT NULL DEFAULT '',inspected_s BIGINT NOT NULL DEFAULT 0,inspection_told BIGINT NOT NULL DEFAULT 0,run BIGINT NOT NULL DEFAULT 0,runs BIGINT NOT NULL DEFAULT 0,watched_target TEXT NOT NULL DEFAULT '',comments BIGINT NOT NULL DEFAULT 0,notice TEXT NOT NULL DEFAULT '',notice_comment BIGINT NOT NULL DEFAULT 0,approval_told BIGINT NOT NULL DEFAULT 0,failures BIGINT NOT NULL DEFAULT 0,reason TEXT NOT NULL DEFAULT '',wake_seq BIGINT NOT NULL DEFAULT 0,hinted_ms BIGINT NOT NULL DEFAULT 0,labeled_head TEXT NOT NULL DEFAULT '',labeled_s BIGINT NOT NULL DEFAULT 0,due_at BIGINT NOT NULL DEFAULT 0,unhurried BIGINT NOT NULL DEFAULT 0,head_seen_ms BIGINT NOT NULL DEFAULT 0,retest BIGINT NOT NULL DEFAULT 0,retest_by TEXT NOT NULL DEFAULT '',requested TEXT NOT NULL DEFAULT '',ready_ms BIGINT NOT NULL DEFAULT 0,in_line BIGINT NOT NULL DEFAULT 0,line_ticket BIGINT NOT NULL DEFAULT 0,merge_ms BIGINT NOT NULL DEFAULT 0,merged_onto TEXT NOT NULL DEFAULT '',merge_tries BIGINT NOT NULL DEFAULT 0,merge_basis TEXT NOT NULL DEFAULT '',merge_refusal TEXT NOT NULL DEFAULT '',inspected_by_sha BIGINT NOT NULL DEFAULT 0,needs_sha BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, number));
INSERT INTO "pulls" VALUES(5000000002,1,'Open before the takeover','outsider',1,1,'55ab3f449c8b2a5b60539e386a0e669f711326be','develop',1798234168,1798234173,1798234173,'',0,0,0,0,0,0,'','',0,0,0,0,'',0,'',0,0,0,'',0,0,'',0,0,0,0,0,'','[]',0,0,0,0,'',0,'','',0,0);
INSERT INTO "pulls" VALUES(5000000002,2,'Failed, retested and merged','outsider',0,0,'d651e5c274d52045d6d192c780ddee962a49c08f','develop',1798234180,1798234186,1798234173,'',0,0,0,5000000026,1798234168303,1798234180,'','d651e5c274d52045d6d192c780ddee962a49c08f',1798234177,0,0,2,'',5,'',0,2,0,'Merged',29,1798234171743,'d651e5c274d52045d6d192c780ddee962a49c08f',1798234179,0,0,1798234168156,0,'maintainer','[]',0,0,0,1798234171678,'cda275fd4fcf9e4c6596ff89f4d175f59f90dd56',1,'2:5000000039:1','',0,0);
INSERT INTO "pulls" VALUES(5000000002,3,'Waiting for inspection','outsider',1,0,'2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35','develop',1798234180,1798234186,1798234180,'',0,0,0,0,0,1798233586,'','',0,0,0,0,'',1,'5 2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35 develop ',1,0,0,'A maintainer must inspect this commit and add the label AT: PRE-TEST INSPECTED',1,1798234171944,'',0,0,0,1798234171774,0,'','[]',0,0,0,0,'',0,'','',0,0);
INSERT INTO "pulls" VALUES(5000000002,4,'Running','maintainer',1,0,'6f1e3911d5785ec3de233ac993c3b4431f949d98','develop',1798234185,1798234187,1798234180,'',0,0,0,0,0,1798233587,'','',0,0,1,1,'',1,'',0,0,0,'Testing (0 of 2 jobs finished)',7,1798234172637,'',0,0,0,1798234171826,0,'','[]',0,0,0,0,'',0,'','',0,0);
INSERT INTO "pulls" VALUES(5000000002,5,'In conflict','outsider',1,0,'3c8bc615756f82c51ee4a80f71039d680b96933c','develop',1798234186,1798234188,1798234181,'',0,0,0,5000000073,1798234172622,1798233588,'maintainer','3c8bc615756f82c51ee4a80f71039d680b96933c',1798234185,1,0,0,'0beda39e82d5bb168cd13110a9a81f25c3252776',2,'10 3c8bc615756f82c51ee4a80f71039d680b96933c develop ',0,0,0,'Conflicts with develop; the author must merge or rebase: x.txt',6,1798234174011,'3c8bc615756f82c51ee4a80f71039d680b96933c',1798234185,0,0,1798234172311,0,'','[]',0,0,0,0,'',0,'','',0,0);
CREATE TABLE repos (id BIGINT NOT NULL DEFAULT 0,name TEXT NOT NULL DEFAULT '',full_name TEXT NOT NULL DEFAULT '',first_seen_s BIGINT NOT NULL DEFAULT 0,cursor_s BIGINT NOT NULL DEFAULT 0,digest TEXT NOT NULL DEFAULT '',PRIMARY KEY (id));
INSERT INTO "repos" VALUES(5000000002,'kokkos/kokkos-kernels','kokkos/kokkos-kernels',1798234173,1798234173,'a9e97980fdb3a5f85482210213ba95bbfb32ca55bfbb40a41e74529e3117291b');
CREATE TABLE runs (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,run BIGINT NOT NULL DEFAULT 0,head TEXT NOT NULL DEFAULT '',base TEXT NOT NULL DEFAULT '',target TEXT NOT NULL DEFAULT '',merged TEXT NOT NULL DEFAULT '',author TEXT NOT NULL DEFAULT '',inspector TEXT NOT NULL DEFAULT '',source_repo TEXT NOT NULL DEFAULT '',source_branch TEXT NOT NULL DEFAULT '',target_repo TEXT NOT NULL DEFAULT '',labels TEXT NOT NULL DEFAULT '',support TEXT NOT NULL DEFAULT '',changed TEXT NOT NULL DEFAULT '',too_many_changes BIGINT NOT NULL DEFAULT 0,read_at_s BIGINT NOT NULL DEFAULT 0,created_ms BIGINT NOT NULL DEFAULT 0,ended_ms BIGINT NOT NULL DEFAULT 0,verdict BIGINT NOT NULL DEFAULT 0,ending BIGINT NOT NULL DEFAULT 0,comment BIGINT NOT NULL DEFAULT 0,tells_inspection BIGINT NOT NULL DEFAULT 0,reason BIGINT NOT NULL DEFAULT 0,asked_by TEXT NOT NULL DEFAULT '',verdict_ms BIGINT NOT NULL DEFAULT 0,verdict_told BIGINT NOT NULL DEFAULT 0,needs_no_jobs BIGINT NOT NULL DEFAULT 0,cancelled_by TEXT NOT NULL DEFAULT '',optional_untold BIGINT NOT NULL DEFAULT 0,PRIMARY KEY (repo, number, run));
INSERT INTO "runs" VALUES(5000000002,2,1,'d651e5c274d52045d6d192c780ddee962a49c08f','develop','cda275fd4fcf9e4c6596ff89f4d175f59f90dd56','d651e5c274d52045d6d192c780ddee962a49c08f','outsider','maintainer','outsider/kokkos-kernels','change-2','kokkos/kokkos-kernels','[]','{}','["changes/2.txt"]',0,1798234178,1798234169712,1798234169894,2,4,2,1,0,'',1798234169894,1,0,'',0);
INSERT INTO "runs" VALUES(5000000002,2,2,'d651e5c274d52045d6d192c780ddee962a49c08f','develop','cda275fd4fcf9e4c6596ff89f4d175f59f90dd56','d651e5c274d52045d6d192c780ddee962a49c08f','outsider','maintainer','outsider/kokkos-kernels','change-2','kokkos/kokkos-kernels','[]','{}','["changes/2.txt"]',0,1798234179,1798234170299,1798234170673,1,3,4,0,1,'maintainer',1798234170673,1,0,'',0);
INSERT INTO "runs" VALUES(5000000002,4,1,'6f1e3911d5785ec3de233ac993c3b4431f949d98','develop','463600a8ddc7666102e094cec75987a37229c00e','6f1e3911d5785ec3de233ac993c3b4431f949d98','maintainer','','kokkos/kokkos-kernels','change-4','kokkos/kokkos-kernels','[]','{}','["changes/4.txt"]',0,1798234181,1798234172206,0,0,0,1,0,0,'',0,0,0,'',0);
CREATE TABLE statuses (repo BIGINT NOT NULL DEFAULT 0,number BIGINT NOT NULL DEFAULT 0,context TEXT NOT NULL DEFAULT '',head TEXT NOT NULL DEFAULT '',state BIGINT NOT NULL DEFAULT 0,description TEXT NOT NULL DEFAULT '',url TEXT NOT NULL DEFAULT '',PRIMARY KEY (repo, number, context));
INSERT INTO "statuses" VALUES(5000000002,3,'Pre-Test Inspection','2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35',2,'A maintainer must inspect this commit and add the label AT: PRE-TEST INSPECTED','');
INSERT INTO "statuses" VALUES(5000000002,3,'Pull Request AutoTester','2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35',2,'Waiting for a maintainer to inspect this commit','');
INSERT INTO "statuses" VALUES(5000000002,3,'Pre-Merge Inspection','2eb01c8c16016c80526a7ed0a6b6fc74cf75dc35',2,'Waiting for maintainers to approve this commit: 0 of 1 approval','');
INSERT INTO "statuses" VALUES(5000000002,4,'Pre-Test Inspection','6f1e3911d5785ec3de233ac993c3b4431f949d98',3,'maintainer is trusted, so no inspection is needed','');
INSERT INTO "statuses" VALUES(5000000002,4,'Pull Request AutoTester','6f1e3911d5785ec3de233ac993c3b4431f949d98',2,'Testing (0 of 2 jobs finished)','');
INSERT INTO "statuses" VALUES(5000000002,4,'Pre-Merge Inspection','6f1e3911d5785ec3de233ac993c3b4431f949d98',2,'Waiting for maintainers to approve this commit: 0 of 1 approval','');
INSERT INTO "statuses" VALUES(5000000002,5,'Pre-Test Inspection','3c8bc615756f82c51ee4a80f71039d680b96933c',3,'Inspected by maintainer','');
INSERT INTO "statuses" VALUES(5000000002,5,'Pull Request AutoTester','3c8bc615756f82c51ee4a80f71039d680b96933c',0,'Conflicts with develop; the author must merge or rebase: x.txt','');
INSERT INTO "statuses" VALUES(5000000002,5,'Pre-Merge Inspection','3c8bc615756f82c51ee4a80f71039d680b96933c',2,'Waiting for maintainers to approve this commit: 0 of 1 approval','');
CREATE INDEX pulls_due ON pulls (unhurried, due_at) WHERE due_at > 0;
CREATE INDEX pulls_open ON pulls (repo) WHERE open = 1;
CREATE INDEX pulls_line ON pulls (repo, base, line_ticket) WHERE line_ticket > 0;
CREATE INDEX pulls_merged ON pulls (repo, merge_ms) WHERE merge_ms > 0;
CREATE INDEX git_tasks_due ON git_tasks (due_at) WHERE due_at > 0;
CREATE INDEX branches_due ON branches (due_at) WHERE due_at > 0;
CREATE INDEX builds_live ON builds (server) WHERE (state <> 4 OR watch_until_ms > 0);
CREATE INDEX builds_unexplained ON builds (server, (verdict = 2), repo, number) WHERE explained = 0 AND verdict > 0 AND (verdict = 2 OR is_pipeline = 1 OR (verdict = 1 AND cache_stats = 1 AND kind <> 1));
CREATE INDEX runs_recent ON runs (repo, base, created_ms);
CREATE INDEX statuses_head ON statuses (repo, head, context);
CREATE INDEX outbox_due ON outbox (urgency, wanted_ms) WHERE due_at > 0;
CREATE INDEX outbox_pull ON outbox (repo, number);
COMMIT;
