version: 1
architectures: [sm_80, sm_90]
passes: [bounds, split]
min-cuda: 12.4
exclude:
  - "*.gen.cu"
  - src/**/old_[ab].cu
kernels:
  "*": {block-size: 256}
  solver::flux*:
    max-regs: 40
check:
  baseline: ci/registers.json
  rules: {stack: warning}
  waivers:
    - kernel: "stencil<*, 7>"
      rules: [occupancy]
      reason: it is faster
