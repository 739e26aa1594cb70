/** Internal: a split log, and the fit, test score and graph of a model on it. */
package tempograph.events.train.dataset;
