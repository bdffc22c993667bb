# Makes the files of this folder from generated data. Run it here, with glmnet installed.
library(glmnet)
library(survival)

set.seed(1)
x <- matrix(round(rnorm(160), 1), 40, dimnames = list(NULL, c("a", "b", "größe", "d")))
s <- x[, 1] - x[, 2] + round(rnorm(40), 1)
w <- 1 + 1:40 %% 3
off <- 1:40 / 80
ys <- list(
  gaussian = s, binomial = 1 * (s > 0), poisson = floor(exp(s / 2)),
  multinomial = cut(rank(s), 3, labels = c("low", "mid", "high")),
  mgaussian = cbind(u = s, v = x[, 3] + s), cox = Surv(exp(-s), 1:40 %% 4 > 0)
)
fits <- lapply(names(ys), function(family) {
  y <- ys[[family]]
  fit <- suppressWarnings(
    cv.glmnet(x, y, family = family, nlambda = 4, lambda.min.ratio = 0.1, foldid = 1:40 %% 3 + 1))
  list(cv = fit, y = y, predicted = drop(unname(predict(fit, x[1:3, ], 0.2, type = "response"))))
})
names(fits) <- names(ys)
relaxed <- cv.glmnet(x, s, nlambda = 4, relax = TRUE, foldid = 1:40 %% 3 + 1, gamma = c(0, 0.5))
relaxed <- list(cv = relaxed, predicted = c(predict(relaxed, x[1:3, ], "lambda.min")))
mixing <- 0.5
calls <- list(
  constants = glmnet(x, s, alpha = 0.5, standardize = F, lower = -0.5, nlambda = 4,
                     penalty.factor = c(1, 2, 0, 1), control = list(thresh = 1e-20)),
  vectors = glmnet(x, s, weights = w, offset = off, nlambda = 4, control = list(thresh = 1e-20)),
  variable = glmnet(unname(x), s, alpha = mixing, nlambda = 4),
  big = bigGlm(x, s)
)
save(x, w, off, fits, relaxed, calls, file = "fits.RData", compress = "xz")

frame <- data.frame(
  number = c(1.5, NA, 3), count = c(NA, 2L, 3L), flag = c(TRUE, FALSE, TRUE), falling = 3:1,
  text = c("é", NA, "NA"), size = factor(c("small", "large", NA), c("small", "large"), ordered = TRUE),
  day = as.Date("2020-02-29") + 0:2, at = as.POSIXct("2020-06-01 12:00", "Europe/Paris") + 0:2
)
saveRDS(frame, "frame.rds")
saveRDS(frame, "frame-bzip2.rds", compress = "bzip2")
saveRDS(frame, "frame-xz.rds", compress = "xz")
saveRDS(frame, "frame-plain.rds", compress = FALSE)
saveRDS(frame, "frame-ascii.rds", ascii = TRUE)
saveRDS(frame, "frame-version-2.rds", version = 2)
writeBin(serialize(frame, NULL, xdr = FALSE), "frame-native.rds")
saveRDS(c(1.5, 2.5, 3.5), "vector-plain.rds", compress = FALSE)

m <- matrix(c(1, 0, 2, 0, 0, 3, 2, 3, 0), 3)
general <- Matrix::Matrix(m[, 1:2], sparse = TRUE, dimnames = list(NULL, c("p", "q")))
nested <- data.frame(id = 1:2, scaled = scale(c(1, 3)), row.names = c("first", "second"))
nested$block <- cbind(p = 1:2, q = 3:4)
nested$y <- Surv(c(2, 5), c(1, 0))
saveRDS(list(
  matrix = m[, 1:2], cube = array(1:12, c(2, 3, 2)), named = c(a = 1, b = 2), one = 7L, none = NULL,
  design = model.matrix(~ v, data.frame(v = c(4, 5))), unnamed = list(1, "a"), empty = character(),
  falling = 10:1, texts = as.character(c(1e5, 0.25, NA)), sorted = sort(c(3, 1, 2)),
  latin1 = iconv("façade", "UTF-8", "latin1"), nested = nested, rows = frame[c(3, 1), 1:2],
  sparse = list(
    general = general, triplets = as(general, "TsparseMatrix"), rows = as(general, "RsparseMatrix"),
    symmetric = Matrix::Matrix(m, sparse = TRUE), pattern = as(general, "nMatrix"),
    logical = general > 1, identity = Matrix::Diagonal(3), dense = Matrix::Matrix(m[, 1:2] + 1)
  ),
  surv = stratifySurv(Surv(c(0, 1, 0), c(2, 5, 3), c(1, 0, 1)), c("u", "v", "u"))
), "values.rds")

numbers <- c(1, 2)
helper <- function(a, b) function() a
bytes <- as.raw(1:3)
model <- structure(list(1), class = "lm")
holder <- list(fine = 1, inner = list(2, helper(1, stop())))
left <- Surv(1:2, c(1, 0), type = "left")
broken <- calls$big
broken$beta <- NULL
save(numbers, helper, bytes, model, holder, left, broken, file = "workspace.RData")
