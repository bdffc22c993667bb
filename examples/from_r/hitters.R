# The steps of the ridge and lasso lab of An Introduction to Statistical Learning, on its data.
library(glmnet)

show <- function(label, values) cat(label, sprintf("%.5g", values), fill = 1000)
players <- na.omit(ISLR::Hitters)
x <- model.matrix(Salary ~ ., players)[, -1]
y <- players$Salary
lambdas <- 10^seq(10, -2, length = 100)

ridge <- glmnet(x, y, alpha = 0, lambda = lambdas)
show("shape", dim(coef(ridge)))
for (k in c(50, 60)) show("lambda and norm", c(ridge$lambda[k], sqrt(sum(coef(ridge)[-1, k]^2))))
show("at 50", predict(ridge, s = 50, type = "coefficients")[1:5, ])

set.seed(1)
train <- sample(1:nrow(x), nrow(x) / 2)
test_error <- function(fit, ...) mean((predict(fit, newx = x[-train, ], ...) - y[-train])^2)
ridge <- glmnet(x[train, ], y[train], alpha = 0, lambda = lambdas, control = list(thresh = 1e-12))
show("test errors", c(test_error(ridge, s = 4), test_error(ridge, s = 1e10)))
show("least squares", test_error(ridge, s = 0, exact = TRUE, x = x[train, ], y = y[train]))

for (alpha in c(0, 1)) {
  set.seed(1)
  best <- cv.glmnet(x[train, ], y[train], alpha = alpha)$lambda.min
  fit <- glmnet(x[train, ], y[train], alpha = alpha, lambda = lambdas)
  show("lambda and test error", c(best, test_error(fit, s = best)))
}

b <- coef(glmnet(x, y, lambda = lambdas), s = best)[, 1]
for (name in names(b)[b != 0]) show(name, b[name])
