/** Internal: rolling-origin evaluation of forecasts. */
package tempograph.series.backtest;
