# adelie needs NumPy 1, so it is timed in an environment of its own.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - adelie==1.1.52
      - numpy<2
