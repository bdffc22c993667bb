# Times glassoFast on FOLDER/s, by the rule of timing.py, and writes the time and wi to FOLDER/fit.
# Usage: Rscript glassofast.R FOLDER P RHO BUDGET_SECONDS MOST_CALLS
arguments <- commandArgs(TRUE)
settings <- setNames(as.list(as.numeric(arguments[-1])), c("p", "rho", "budget", "most"))
s <- matrix(readBin(file.path(arguments[1], "s"), "double", settings$p^2), settings$p)
fitter <- glassoFast::glassoFast
times <- numeric()
while (sum(times) < settings$budget && length(times) < settings$most) {
    start <- Sys.time()
    fit <- fitter(s, settings$rho)
    end <- Sys.time()
    times <- c(times, as.numeric(end) - as.numeric(start))
}
writeBin(c(min(times), fit$wi), file.path(arguments[1], "fit"))
