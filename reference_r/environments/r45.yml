# Current R, with glmnet 5.0. conda-forge has no single R with every package: see r43.yml.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - rpy2
  - r-base=4.5
  - r-glmnet=5.0
  - r-glasso
  - r-sparsepca
  - r-elasticnet
  - r-huge
  - r-gglasso
  - r-islr
  - r-mass
  - r-survival
