package tempograph.events.data.read;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.read.TimeOutlierDetector.Extent;
import tempograph.events.data.read.TimeOutlierDetector.Histogram;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/**
 * The rows within the time range, each repeated by its count.
 *
 * @param table null, like {@code extent}, if no event remains
 * @param isRepeated whether the log has a count column
 */
public record SelectedEvents(
    @Nullable EventTable table, @Nullable Extent extent, int outOfRangeCount, boolean isRepeated) {
  public static final SelectedEvents EMPTY = new SelectedEvents(null, null, 0, false);

  /** {@code table} has the rows of {@code parsed}, with final times. */
  static SelectedEvents of(EventTable table, ParsedRows parsed, ReadSettings settings) {
    double[] counts = parsed.counts();
    boolean isRepeated = counts.length > 0;
    if (!isRepeated && !settings.hasTimeRange()) {
      return new SelectedEvents(
          table, Extent.of(table.times(), _ -> true, parsed.locations()), 0, false);
    }
    int[] rows = TimeRangeFilter.selectRows(table.times(), settings);
    int outOfRangeCount = table.size() - rows.length;
    int[] eventRows = isRepeated ? CountReader.repeatRows(table, rows, counts) : rows;
    if (eventRows.length == 0) {
      return new SelectedEvents(null, null, outOfRangeCount, isRepeated);
    }
    var selected = new boolean[table.size()];
    Arrays.stream(eventRows).forEach(row -> selected[row] = true);
    return new SelectedEvents(
        table.selectRows(eventRows, outOfRangeCount).dropUnusedNames(),
        Extent.of(table.times(), row -> selected[row], parsed.locations()),
        outOfRangeCount,
        isRepeated);
  }

  public Histogram computeHistogram(Extent logExtent) {
    return Histogram.of(table == null ? new double[0] : table.times().values(), logExtent);
  }

  public static void report(long outOfRangeCount, boolean isRepeated, Consumer<String> notices) {
    if (outOfRangeCount > 0) {
      notices.accept(
          "Skipped %s outside `from` and `to`"
              .formatted(TextUtils.formatCount(outOfRangeCount, "row")));
    }
    if (isRepeated) {
      notices.accept("Repeated each row by its count; with `count` none, each row is one event");
    }
  }

  public static InputException createEmptyLogError(String logName, long outOfRangeCount) {
    return new InputException(
        logName + " has no events" + (outOfRangeCount > 0 ? " between `from` and `to`" : ""));
  }
}
