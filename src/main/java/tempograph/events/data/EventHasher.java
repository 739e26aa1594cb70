package tempograph.events.data;

import tempograph.math.CounterRng;

/** Gives each event a hash that is the same in every file that contains it. */
final class EventHasher {
  /** With fewer grid points in a window, unrelated sequences often have equal times. */
  private static final double MIN_DISTINCTIVE_TICKS = 1e4;

  private EventHasher() {}

  /** The hash of each row of {@code events}, which must not yet be dequantized. */
  static int[] hashEvents(SortedEvents events, PreprocessingConfig config) {
    // Sequences with their own time origin are often renumbered. Their waits identify them.
    boolean continuous = config.layout() == PreprocessingConfig.Layout.WINDOWS;
    double range =
        config.layout() == PreprocessingConfig.Layout.EASYTPP ? 0 : config.window().length();
    double resolution = config.quantization().resolution();
    boolean usesName = continuous || range < MIN_DISTINCTIVE_TICKS * resolution;
    var hashes = new int[events.times.length];
    events.forEachGroup(group -> {
      long groupKey = usesName ? events.groupHashes[group] : 0;
      long previousKey = 0;
      long timeKey = 0;
      for (int row = events.groupStarts[group]; row < events.groupStarts[group + 1]; row++) {
        long key = CounterRng.bits(groupKey, Double.doubleToLongBits(events.times[row]));
        if (key != timeKey) {
          previousKey = continuous ? 0 : timeKey;
          timeKey = key;
        }
        hashes[row] =
            (int)
                CounterRng.bits(
                    CounterRng.bits(timeKey, previousKey), events.typeHashes[events.types[row]]);
      }
    });
    return hashes;
  }
}
