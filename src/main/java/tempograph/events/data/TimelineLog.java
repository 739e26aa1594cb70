package tempograph.events.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.data.read.EventTable;
import tempograph.io.TimestampColumn;

/**
 * A log as one {@link Timeline} per value of the sequence column, without marks. In a continuous
 * log, a timeline lasts from its first event to the last event of the whole log.
 */
public final class TimelineLog {
  /** The events of one type in one sequence, with the input times of the first and the last. */
  public record TypeRange(String sequence, int type, String from, String to, int eventCount) {}

  /** {@code rows} has each event's row in the {@link EventTable}. */
  @SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
  private record Source(WindowLocation location, int[] rows) {}

  private final TimestampColumn inputTimes;
  private final TimestampConverter converter;
  private final SortedEvents sortedEvents;
  private final boolean continuous;
  private final List<Timeline> timelines = new ArrayList<>();
  private final List<Source> sources = new ArrayList<>();
  private double logEnd = Double.NEGATIVE_INFINITY;
  private int lastRow;

  public TimelineLog(EventTable input, PreprocessingConfig modelConfig, Consumer<String> notices) {
    EventTable eventTable = PreprocessedLog.prepareTable(input, modelConfig, notices);
    inputTimes = eventTable.times();
    converter = TimestampConverter.of(eventTable, modelConfig);
    // With a positive mean gap, a partial first window is kept, whatever the model file's version.
    PreprocessingConfig config =
        converter
            .getEffectiveConfig()
            .withMarks(MarkEncoderSet.NONE)
            .withContinuity(new Continuity(modelConfig.length(), 0));
    sortedEvents = SortedEvents.of(eventTable, config, true, notices);
    continuous =
        config.layout() == Layout.WINDOWS
            || (config.layout() == Layout.RELATIVE
                && !WindowPartitioner.fitsOneWindow(sortedEvents, config.window()));
    List<Occupied> windows =
        WindowPartitioner.partitionEvents(eventTable, sortedEvents, config, notices).occupied();
    long firstIndex = windows.stream().mapToLong(Occupied::index).min().orElse(0);
    for (List<Occupied> group : WindowLinker.splitRuns(windows, _ -> 0)) {
      addTimeline(group, firstIndex, continuous ? config.length() : 0);
    }
    if (continuous) {
      timelines.replaceAll(
          each -> new Timeline(each.times(), each.types(), each.times()[0], logEnd));
    }
  }

  private void addTimeline(List<Occupied> windows, long firstIndex, double windowLength) {
    int eventCount = windows.stream().mapToInt(window -> window.rows().length).sum();
    var times = new double[eventCount];
    var types = new int[eventCount];
    var rows = new int[eventCount];
    int next = 0;
    for (Occupied window : windows) {
      EventSequence sequence = window.sequence();
      double offset = (double) (window.index() - firstIndex) * windowLength;
      for (int event = 0; event < sequence.getEventCount(); event++, next++) {
        double time = offset + sequence.times()[event];
        // Distinct times let formatTime find an event by its time.
        times[next] = next == 0 ? time : Math.max(time, Math.nextUp(times[next - 1]));
        types[next] = sequence.types()[event];
        rows[next] = window.rows()[event];
      }
    }
    double lastTime = times[eventCount - 1];
    if (lastTime > logEnd) {
      logEnd = lastTime;
      lastRow = rows[eventCount - 1];
    }
    Occupied first = windows.getFirst();
    timelines.add(new Timeline(times, types, 0, Math.max(first.sequence().end(), lastTime)));
    sources.add(
        new Source(
            new WindowLocation(getGroupName(first.group()), first.index(), first.start()), rows));
  }

  public List<Timeline> getTimelines() {
    return timelines;
  }

  /** The timeline's value of the sequence column; empty if the log has no such column. */
  public String getName(int timeline) {
    return Objects.requireNonNull(sources.get(timeline).location.name());
  }

  private String getGroupName(int group) {
    return Objects.requireNonNullElse(sortedEvents.getGroupName(group), "");
  }

  /** Formats an event's time, or the timeline's start or end, as the log writes times. */
  public String formatTime(int timeline, double time) {
    Source source = sources.get(timeline);
    int event = Arrays.binarySearch(timelines.get(timeline).times(), time);
    if (event >= 0 || continuous) {
      return inputTimes.formatTime(event >= 0 ? source.rows[event] : lastRow);
    }
    // The exact end of a window's active hours would be formatted as the next window's start.
    return converter.formatTime(source.location, Math.max(0, Math.nextDown(time)));
  }

  /** Lists the types from {@code minType} on, including events that no timeline holds. */
  public List<TypeRange> listTypeRanges(int minType) {
    var ranges = new ArrayList<TypeRange>();
    for (int group = 0; group < sortedEvents.groups(); group++) {
      var eventsByType = new TreeMap<Integer, IntSummaryStatistics>();
      for (int event = sortedEvents.groupStarts[group];
          event < sortedEvents.groupStarts[group + 1];
          event++) {
        if (sortedEvents.types[event] >= minType) {
          eventsByType
              .computeIfAbsent(sortedEvents.types[event], _ -> new IntSummaryStatistics())
              .accept(event);
        }
      }
      String name = getGroupName(group);
      eventsByType.forEach((type, events) ->
          ranges.add(
              new TypeRange(
                  name,
                  type,
                  inputTimes.formatTime(sortedEvents.rows[events.getMin()]),
                  inputTimes.formatTime(sortedEvents.rows[events.getMax()]),
                  (int) events.getCount())));
    }
    return ranges;
  }
}
