/** Internal: what follows from a vector autoregression's coefficients. */
package tempograph.series.var;
