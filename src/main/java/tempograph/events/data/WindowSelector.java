package tempograph.events.data;

import static tempograph.events.data.DurationOption.DAY;
import static tempograph.events.data.DurationOption.HOUR;
import static tempograph.events.data.DurationOption.MINUTE;
import static tempograph.events.data.DurationOption.WEEK;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tempograph.io.TimestampColumn;

/** Selects a window if the options specify none. */
final class WindowSelector {
  private static final int TARGET_WINDOW_COUNT = 20;
  private static final int MIN_EVENTS_PER_WINDOW = 4;
  private static final int MAX_EVENTS_PER_WINDOW = 2000;
  private static final int MIN_STEPS_PER_WINDOW = 5;

  private WindowSelector() {}

  /**
   * Selects the longest standard window that gives enough sequences, neither too long nor too
   * sparse.
   */
  static WindowSpec selectWindow(
      SortedEvents sortedEvents,
      TimestampColumn.Kind kind,
      boolean calendar,
      TimeQuantization quantization) {
    if (kind == TimestampColumn.Kind.CLOCK && sortedEvents.groups() > 1) {
      return WindowSpec.of(new DurationOption(DAY, true));
    }
    double span = sortedEvents.latest - sortedEvents.earliest;
    if (!calendar
        && sortedEvents.groups() >= DatasetSplitter.MIN_WINDOW_COUNT
        && startsAtZero(sortedEvents)) {
      var roundUp = new MathContext(3, RoundingMode.CEILING);
      double end = BigDecimal.valueOf(sortedEvents.latest).round(roundUp).doubleValue();
      return WindowSpec.of(new DurationOption(end, false));
    }
    List<WindowSpec> candidates =
        (calendar
                ? DoubleStream.of(WEEK, DAY, 6 * HOUR, HOUR, 10 * MINUTE, MINUTE, 10, 1)
                : generateRoundSizes(span))
            .mapToObj(size -> WindowSpec.of(new DurationOption(size, calendar)))
            .toList();
    int eventCount = sortedEvents.times.length;
    WindowSpec selected = candidates.getFirst();
    long selectedWindowCount = 0;
    for (WindowSpec candidate : candidates) {
      long windowCount =
          countOccupiedWindows(sortedEvents, candidate, candidate.getIndex(sortedEvents.earliest));
      boolean tooSparse =
          selectedWindowCount >= DatasetSplitter.MIN_WINDOW_COUNT
              && eventCount < MIN_EVENTS_PER_WINDOW * windowCount;
      if (tooSparse || candidate.period() < MIN_STEPS_PER_WINDOW * quantization.resolution()) {
        break;
      }
      selected = candidate;
      // Many groups over a short span give many windows, but no complete one.
      selectedWindowCount =
          span < DatasetSplitter.MIN_WINDOW_COUNT * candidate.period() ? 0 : windowCount;
      // Longer sequences are accepted in order to capture daily seasonality.
      int maxEventsPerWindow =
          calendar && candidate.period() == DAY
              ? 10 * MAX_EVENTS_PER_WINDOW
              : MAX_EVENTS_PER_WINDOW;
      if (selectedWindowCount >= TARGET_WINDOW_COUNT
          && eventCount <= maxEventsPerWindow * windowCount) {
        break;
      }
    }
    return selected;
  }

  /** Whether most groups start early, which suggests that each has its own time origin. */
  private static boolean startsAtZero(SortedEvents sortedEvents) {
    long earlyGroupCount =
        IntStream.range(0, sortedEvents.groups())
            .filter(group -> sortedEvents.groupStarts[group] < sortedEvents.groupStarts[group + 1])
            .filter(group ->
                sortedEvents.times[sortedEvents.groupStarts[group]] < sortedEvents.latest / 2)
            .count();
    return sortedEvents.earliest >= 0 && 2 * earlyGroupCount > sortedEvents.groups();
  }

  /** 5, 2 and 1 times the powers of ten, downward from about {@code span}. */
  private static DoubleStream generateRoundSizes(double span) {
    int maxExponent = span > 0 ? (int) Math.floor(Math.log10(span)) : 0;
    return IntStream.range(0, 9)
        .boxed()
        .flatMapToDouble(exponentOffset ->
            IntStream.of(5, 2, 1)
                .mapToDouble(digit ->
                    BigDecimal.valueOf(digit, exponentOffset - maxExponent).doubleValue()));
  }

  /** The mean over the non-empty windows. */
  static double computeEventsPerWindow(SortedEvents sortedEvents, WindowSpec window) {
    return (double) sortedEvents.times.length
        / countOccupiedWindows(sortedEvents, window, Long.MIN_VALUE);
  }

  private static long countOccupiedWindows(
      SortedEvents sortedEvents, WindowSpec window, long excludedFirstIndex) {
    long count = 0;
    for (int group = 0; group < sortedEvents.groups(); group++) {
      long previous = excludedFirstIndex;
      for (int row = sortedEvents.groupStarts[group];
          row < sortedEvents.groupStarts[group + 1];
          row++) {
        long index = window.getIndex(sortedEvents.times[row]);
        count += index == previous ? 0 : 1;
        previous = index;
      }
    }
    return count;
  }
}
