# conda-forge builds glassoFast for R 4.2 alone, so it is timed in an environment of its own.
channels: [conda-forge, nodefaults]
dependencies:
  - r-base=4.2
  - r-glassofast
