# SST's three repositories, each tested together with the others and with the test scripts in
# sst-sqe. The job names are a sample from its public pull requests; check them, the branches and
# the merge policy against your own. See docs/migrating.md.
state_dir: /var/lib/autotester

github:
  token: {env: GITHUB_TOKEN}
  webhook_secret: {env: WEBHOOK_SECRET}

jenkins:
  main:
    url: https://jenkins.example.org
    user: autotester
    token: {env: JENKINS_TOKEN}

defaults:
  branches: [devel]
  start_delay: 30s # Time for a formatting workflow to set AT: WIP.
  merge: {policy: label}
  support_repos: # Each repository is left out of its own list.
    CORE: {repo: sstsimulator/sst-core, branch: devel}
    ELEMENTS: {repo: sstsimulator/sst-elements, branch: devel}
    MACRO: {repo: sstsimulator/sst-macro, branch: devel}
    SQE: {repo: sstsimulator/sst-sqe, branch: devel}

repos:
  sstsimulator/sst-core:
    alias: CORE
    jobs:
      - SST__AutotestGen2_NewFW_sst-test_Clang-Format_sst-core
      - SST__AutotestGen2_NewFW_sst-test_OMPI-4.1.4_PY3.6_sst-core_Make-Dist
      - &elements SST__AutotestGen2_NewFW_sst-test_OMPI-4.1.4_PY3.6_sst-elements
      - &macro SST__AutotestGen2_NewFW_sst-test_OMPI-4.1.4_PY3.6_sst-macro_withsstcore

  sstsimulator/sst-elements:
    alias: ELEMENTS
    jobs:
      - *elements
      - SST__AutotestGen2_NewFW_sst-test_OMPI-4.1.4_PY3.6_sst-elements_MR-2
      - SST__AutotestGen2_NewFW_sst-test_OMPI-4.1.4_PY3.6_sst-elements_MT-2

  sstsimulator/sst-macro:
    alias: MACRO
    jobs:
      - *macro
