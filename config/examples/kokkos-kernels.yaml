# Kokkos Kernels' 11 pull-request jobs. docs/configuration.md describes each key.
listen: 127.0.0.1:8080
state_dir: /var/lib/autotester

github:
  token: {env: GITHUB_TOKEN}
  webhook_secret: {env: WEBHOOK_SECRET} # Leave this out to poll only.

jenkins:
  main:
    url: https://jenkins.example.org
    user: autotester
    token: {env: JENKINS_TOKEN}

repos:
  kokkos/kokkos-kernels:
    alias: KOKKOSKERNELS
    branches: [develop, master, "release-*"]
    merge: {policy: manual, approvals: 1}
    jobs:
      - KokkosKernels_PullRequest_CUDA11_CUDA11_LayoutRight
      - KokkosKernels_PullRequest_GCC930_Light_Tpls_GCC930_Tpls_CLANG13CUDA10
      - KokkosKernels_PullRequest_GNU1021
      - KokkosKernels_PullRequest_GNU1021_Light_LayoutRight
      - KokkosKernels_PullRequest_Tpls_GNU1021
      - KokkosKernels_PullRequest_Tpls_INTEL19_solo
      - KokkosKernels_PullRequest_CLANG1001_solo
      - KokkosKernels_PullRequest_A64FX_Tpls_ARMPL2110
      - KokkosKernels_PullRequest_A64FX_GCC1020
      - KokkosKernels_PullRequest_VEGA908_ROCM520
      - KokkosKernels_PullRequest_VEGA908_Tpls_ROCM520
