# Ridge and lasso for Boston's house values: seed once, split, cross-validate, and test.
library(glmnet)
library(splines)

set.seed(1)
boston <- MASS::Boston
x <- model.matrix(medv ~ . - rad - lstat + factor(rad) + ns(lstat, 4) + I(rm^2), boston)[, -1]
y <- boston$medv

train <- sample(nrow(x), nrow(x) * 0.7)
cat(sprintf("%d training rows, %d columns\n", length(train), ncol(x)))

for (alpha in c(0, 1)) {
  cv <- cv.glmnet(x[train, ], y[train], alpha = alpha)
  predicted <- predict(cv, x[-train, ], s = "lambda.min")
  error <- mean((predicted - y[-train])^2)
  cat(sprintf("alpha %d: lambda.min %.6f, lambda.1se %.6f\n", alpha, cv$lambda.min, cv$lambda.1se))
  cat(sprintf("CV error %.6f, test error %.6f\n", min(cv$cvm), error))
}

lasso <- coef(cv, s = "lambda.1se")[, 1]
for (name in names(lasso)[lasso != 0]) cat(sprintf("%-16s %.6f\n", name, lasso[name]))
