# Install every R package that pyrglm is compared with, and fail if one does not load.
cran <- "https://cloud.r-project.org"
current <- c("glmnet", "grpreg", "SGL", "glinternet", "glasso", "sparsepca", "elasticnet",
             "huge", "gglasso", "statmod", "ISLR", "MASS", "survival")
install.packages(current, repos = cran, Ncpus = parallel::detectCores())
install.packages(paste0(cran, "/src/contrib/Archive/standGL/standGL_1.1.tar.gz"),
                 repos = NULL, type = "source")
for (package in c(current, "standGL")) cat(package, getNamespaceVersion(package), "\n")
