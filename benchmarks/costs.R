# Grows rpart's trees with a loss matrix, and writes their answers and probabilities as CSV.
# Arguments: a CSV file with the columns y (0 or 1) and fold, and the cost of missing a 1.
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1], stringsAsFactors = TRUE, na.strings = "")
rows$y <- factor(rows$y)
fold <- rows$fold
rows$fold <- NULL
loss <- list(loss = matrix(c(0, as.numeric(arguments[2]), 1, 0), 2))
found <- data.frame(row = seq_len(nrow(rows)))
set.seed(0)
for (k in unique(fold)) {
  new <- fold == k
  whole <- rpart::rpart(y ~ ., rows[!new, ], parms = loss, cp = 0, xval = 0)
  # The cost of each size, from its cross-validated answers.
  answers <- rpart::xpred.rpart(whole, xval = 5)
  actual <- as.integer(rows$y[!new])
  costs <- apply(answers, 2, function(given) sum(loss$loss[cbind(actual, given)]))
  trees <- list(
    default = rpart::rpart(y ~ ., rows[!new, ], parms = loss, xval = 0),
    tuned = rpart::prune(whole, whole$cptable[which.min(costs), "CP"])
  )
  for (name in names(trees)) {
    found[new, name] <- as.integer(predict(trees[[name]], rows[new, ], type = "class") == "1")
    found[new, paste0("p_", name)] <- predict(trees[[name]], rows[new, ])[, "1"]
  }
}
write.csv(found, stdout(), row.names = FALSE)
