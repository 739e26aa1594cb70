# Times varbvs on a table of series, with one regression per target on all cores, and prints JSON.
#
#     Rscript varbvs.R TABLE.csv LAGS

library(varbvs)

arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.matrix(read.csv(arguments[1]))
lags <- as.integer(arguments[2])
series <- seq_len(ncol(rows))

select <- function() {
  lagged <- embed(scale(rows), lags + 1)
  regressors <- lagged[, -series]
  count <- function(target) sum(varbvs(regressors, NULL, lagged[, target], verbose = FALSE)$pip > 0.5)
  # A worker's error comes back as text, which vapply refuses.
  sum(vapply(parallel::mclapply(series, count, mc.cores = parallel::detectCores()), identity, numeric(1)))
}

set.seed(0)
seconds <- system.time(selected <- select())[["elapsed"]]
peer <- sprintf("varbvs %s on R %s", packageVersion("varbvs"), getRversion())
cat(sprintf('{"peer": "%s", "seconds": %f, "selected": %.0f}\n', peer, seconds, selected))
