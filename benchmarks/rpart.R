# Times rpart's fit, and prints the median seconds and the training error as JSON.
# Arguments: a CSV file, the criterion, the depth, the number of repeats.
arguments <- commandArgs(trailingOnly = TRUE)
kinds <- sapply(read.csv(arguments[1], nrows = 1000), function(x) if (is.numeric(x)) "numeric" else "factor")
rows <- read.csv(arguments[1], colClasses = kinds)
w <- if ("w" %in% names(rows)) rows$w else rep(1, nrow(rows))
rows$w <- NULL
regression <- arguments[2] == "variance"
if (!regression) rows$y <- factor(rows$y)
measure <- list(split = if (arguments[2] == "entropy") "information" else "gini")
control <- rpart::rpart.control(
  cp = 0, xval = 0, minsplit = 2, minbucket = 1, maxcompete = 0, maxsurrogate = 0,
  maxdepth = as.integer(arguments[3])
)
seconds <- c()
for (i in seq_len(as.integer(arguments[4]))) {
  seconds[i] <- system.time(
    tree <- rpart::rpart(y ~ ., rows, weights = w, parms = if (!regression) measure, control = control)
  )[["elapsed"]]
}
wrong <- if (regression) (predict(tree) - rows$y)^2 else predict(tree, type = "class") != rows$y
cat(sprintf("[%f, %.10g]\n", median(seconds), weighted.mean(wrong, w)))
