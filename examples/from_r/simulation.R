# A small simulation study of the Poisson lasso. One stream draws all the data and folds.
library(glmnet)

set.seed(7)
n <- 120
for (run in 1:3) {
  d <- data.frame(matrix(rnorm(n * 4), n, 4))
  d$dose <- runif(n, 0, 2)
  d$smokes <- rbinom(n, 1, 0.3)
  d$site <- sample(c("north", "South", "west"), n, replace = TRUE)
  d$years <- 0.5 + rexp(n)
  d$visits <- rpois(n, d$years * exp(1 + 0.5 * d$X1 + 0.4 * d$dose * (d$site == "west")))

  x <- model.matrix(visits ~ . - years + dose:site, d)[, -1]
  cv <- cv.glmnet(x, d$visits, family = "poisson", offset = log(d$years))
  b <- coef(cv)[-1, 1]
  cat(sprintf("run %d: %d visits, lambda.1se %.6f\n", run, sum(d$visits), cv$lambda.1se))
  for (name in names(b)[b != 0]) cat(sprintf("  %-16s %.6f\n", name, b[name]))
}
