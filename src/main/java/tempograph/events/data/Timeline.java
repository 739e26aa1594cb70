package tempograph.events.data;

/**
 * All events of one value of the sequence column, on one time axis in the model's unit. A window
 * starts at each multiple of the window length, and inactive hours have no length.
 *
 * @param times ascending, from {@code start} to {@code end}
 * @param start the start of the observation
 * @param end the end of the observation
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
public record Timeline(double[] times, int[] types, double start, double end) {}
