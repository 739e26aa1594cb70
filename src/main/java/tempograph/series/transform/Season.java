package tempograph.series.transform;

import java.util.List;

/**
 * A seasonal period, and the series that have it.
 *
 * @param period in rows
 */
public record Season(double period, List<Integer> series) {}
