/**
 * The series model's public API. Read a {@link tempograph.series.Panel}, fit a {@link
 * tempograph.series.SeriesModel}, and query its graph and forecasts. An invalid file or option
 * throws an {@link tempograph.io.InputException}.
 */
package tempograph.series;
