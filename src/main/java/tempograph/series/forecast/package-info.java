/** Internal: point forecasts and prediction intervals of a fitted model. */
package tempograph.series.forecast;
