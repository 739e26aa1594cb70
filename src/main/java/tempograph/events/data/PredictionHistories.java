package tempograph.events.data;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.read.EventTable;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/** The input for prediction: the latest window of each value of the sequence column. */
public record PredictionHistories(TimestampConverter timestampConverter, List<History> all) {
  /**
   * The window that contains the forecast origin or, if windows are linked, the last event.
   *
   * @param sequence ends at the origin, and may be empty. It ends at 0 if the origin is in the
   *     inactive hours before the window starts.
   * @param closed the time from the origin to the window's start, which counts toward a horizon; 0
   *     if the window has started
   */
  public record History(WindowLocation location, EventSequence sequence, double closed) {}

  /**
   * Truncates a log at each sequence's last event, or at {@code originText} if it is not null.
   *
   * @param typeEncoder converts to the model's type codes; it receives no event after {@code
   *     originText}
   */
  public static PredictionHistories of(
      EventTable input,
      PreprocessingConfig config,
      @Nullable String originText,
      UnaryOperator<EventTable> typeEncoder,
      Consumer<String> notices) {
    EventTable eventTable = PreprocessedLog.prepareTable(input, config, notices);
    EventTable past =
        typeEncoder.apply(
            originText == null ? eventTable : filterUpToOrigin(eventTable, config, originText));
    TimestampConverter converter = TimestampConverter.of(past, config);
    PreprocessingConfig effectiveConfig = converter.getEffectiveConfig();
    var sortedEvents = SortedEvents.of(past, effectiveConfig, false, notices);
    sortedEvents.transformTimes(converter::unwrapMidnight);
    Double forecastOrigin = originText == null ? null : converter.parseLogTime("`at`", originText);
    var dequantizer = new Dequantizer(sortedEvents, effectiveConfig);
    Function<int[], float[]> features = effectiveConfig.marks().createEncoder(past);
    var histories = new ArrayList<History>();
    for (int group = 0; group < sortedEvents.groups(); group++) {
      if (sortedEvents.groupStarts[group] < sortedEvents.groupStarts[group + 1]) {
        History history =
            createHistory(sortedEvents, dequantizer, group, effectiveConfig, forecastOrigin);
        int eventCount = history.sequence.getEventCount();
        int[] rows =
            sortedEvents.copyRowIndices(
                sortedEvents.groupStarts[group + 1] - eventCount, eventCount);
        EventSequence marked = history.sequence.withMarks(features.apply(rows));
        history = new History(history.location, marked, history.closed);
        histories.add(
            effectiveConfig.linksWindows()
                ? advanceToLastWindow(history, effectiveConfig)
                : history);
      }
    }
    return new PredictionHistories(converter, List.copyOf(histories));
  }

  private static EventTable filterUpToOrigin(
      EventTable eventTable, PreprocessingConfig config, String originText) {
    TimestampConverter converter = TimestampConverter.of(eventTable, config);
    double forecastOrigin = converter.parseLogTime("`at`", originText);
    PreprocessingConfig effectiveConfig = converter.getEffectiveConfig();
    IntToDoubleFunction times =
        effectiveConfig
            .clock()
            .createTimeAccessor(eventTable, effectiveConfig.window().calendar(), _ -> {});
    int[] rows =
        eventTable.filterRows(
            row -> converter.unwrapMidnight(times.applyAsDouble(row)) <= forecastOrigin);
    if (rows.length == 0) {
      throw new InputException(
          "%s has no event up to `at` %s; give a later time"
              .formatted(eventTable.origin().name(), TextUtils.excerpt(originText)));
    }
    return eventTable.selectRows(rows, 0);
  }

  private static History advanceToLastWindow(History history, PreprocessingConfig config) {
    Continuity.LastWindow last =
        config.continuity().extractLastWindow(history.sequence, config.length());
    long index = history.location.window() + last.index();
    return new History(
        new WindowLocation(history.location.name(), index, config.window().getStart(index)),
        last.sequence(),
        0);
  }

  /** With linked windows, the result has all of the group's events, from its first window on. */
  private static History createHistory(
      SortedEvents sortedEvents,
      Dequantizer dequantizer,
      int group,
      PreprocessingConfig config,
      @Nullable Double requestedOrigin) {
    WindowSpec window = config.window();
    int from = sortedEvents.groupStarts[group];
    int to = sortedEvents.groupStarts[group + 1];
    double forecastOrigin = requestedOrigin == null ? sortedEvents.times[to - 1] : requestedOrigin;
    // An event recorded at 17:00 may be dequantized up to 17:01, but never past --at.
    double limit =
        requestedOrigin == null
            ? forecastOrigin + config.quantization().resolution()
            : requestedOrigin;
    long index = 0;
    double start = sortedEvents.times[from];
    int first = EventSequence.NO_EVENT;
    if (config.layout() == Layout.EASYTPP) {
      first = sortedEvents.types[from++];
    } else if (config.linksWindows()) {
      index = window.getIndex(start);
      start = window.getStart(index);
    } else {
      index = findWindowIndex(forecastOrigin, config);
      start = window.getStart(index);
      limit = Math.min(limit, start + window.length());
      while (from < to && sortedEvents.times[from] < start) {
        from++;
      }
    }
    if (config.layout() != Layout.EASYTPP || config.quantization().resolution() > 0) {
      dequantizer.dequantizeUpTo(group, from, start, limit);
    } else {
      for (int row = from; row < to; row++) {
        sortedEvents.times[row] -= start;
      }
    }
    EventSequence sequence =
        sortedEvents.createSequence(
            from, to, 0, Math.max(forecastOrigin - start, 0), first, config);
    if (config.linksWindows()) {
      sequence =
          sequence.withOrigin(
              config
                  .continuity()
                  .imputeOrigin(sequence, config.seed(), sortedEvents.groupHashes[group]));
    }
    double timeUntilStart = Math.max(start - forecastOrigin, 0) / config.getUnitSize();
    return new History(
        new WindowLocation(sortedEvents.getGroupName(group), index, start),
        sequence,
        timeUntilStart);
  }

  /** The index of the window that is active at {@code forecastOrigin}, or else of the next one. */
  private static long findWindowIndex(double forecastOrigin, PreprocessingConfig config) {
    WindowSpec window = config.window();
    if (config.layout() == Layout.RELATIVE
        && window.startOffset() == 0
        && forecastOrigin == window.length()) {
      return 0;
    }
    long index = window.getIndex(forecastOrigin);
    return window.isContiguous() || forecastOrigin - window.getStart(index) < window.length()
        ? index
        : index + 1;
  }
}
