# An elastic net for low birth weight, with interactions, judged on rows that were held out.
library(glmnet)

set.seed(2024)
births <- MASS::birthwt
formula <- low ~ poly(age, 2) + log(lwt) + (factor(race) + smoke + I(ptl > 0))^2 + ht + ui
x <- model.matrix(formula, births)[, -1]
y <- factor(ifelse(births$low == 1, "low", "normal"), levels = c("normal", "low"))

train <- sample(c(TRUE, FALSE), nrow(x), replace = TRUE, prob = c(0.75, 0.25))
cv <- cv.glmnet(x[train, ], y[train], family = "binomial", alpha = 0.5, nfolds = 5)
cat(sprintf("%d training rows, lambda.min %.6f\n", sum(train), cv$lambda.min))

b <- coef(cv, s = "lambda.min")[, 1]
for (name in names(b)[b != 0]) cat(sprintf("%-30s %.6f\n", name, b[name]))

scores <- assess.glmnet(cv, x[!train, ], y[!train], s = "lambda.min")
cat(sprintf("test deviance %.6f, AUC %.6f\n", scores$deviance, scores$auc))
predicted <- predict(cv, x[!train, ], s = "lambda.min", type = "class")
cat(sprintf("%d of %d test rows are misclassified\n", sum(predicted != y[!train]), sum(!train)))
