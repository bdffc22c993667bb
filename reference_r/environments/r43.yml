# The R that has grpreg, with glmnet 4.1-10.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - rpy2
  - r-base=4.3
  - r-glmnet=4.1_10
  - r-grpreg=3.5.0
  - r-glasso
  - r-mass
  - r-survival
