package tempograph.events.data;

import static tempograph.io.TextUtils.formatCount;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Limits;
import tempograph.events.Split;
import tempograph.events.Unit;
import tempograph.events.WindowOptions;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.NumericDateDetector;
import tempograph.io.InputException;
import tempograph.io.TimestampColumn.Kind;

/**
 * A log after preprocessing, as model input.
 *
 * @param fingerprint equal for all files that contain the same events
 * @param linker has the log's time range
 * @param sequenceNames the values of the sequence column; null if the log has no such column
 */
public record PreprocessedLog(
    EventTable.Origin origin,
    PreprocessingConfig config,
    WindowedLog windows,
    long fingerprint,
    TimestampConverter converter,
    WindowLinker linker,
    @Nullable List<String> sequenceNames) {
  /** Fits a {@link PreprocessingConfig} to a training log, and applies it. */
  public static PreprocessedLog fit(
      EventTable input, WindowOptions options, long seed, Consumer<String> notices) {
    EventTable eventTable =
        NumericDateDetector.convertDates(input, WindowSpec.fromOptions(options), notices);
    PreprocessedLog log = fitTimes(eventTable, options, seed, notices);
    if (eventTable.marks().isEmpty()) {
      return log.linkWindows();
    }
    List<EventSequence> training = log.split(options.split()).training();
    int[][] rows = log.windows.groupRowsByType(training, eventTable.types().names().size());
    return log.withMarks(
            eventTable, MarkEncoderSet.fit(eventTable, rows, eventTable, notices), false)
        .linkWindows();
  }

  /**
   * As {@link #fit}, but ignores marks and does not link windows. Numeric dates must already be
   * converted.
   */
  public static PreprocessedLog fitTimes(
      EventTable eventTable, WindowOptions options, long seed, Consumer<String> notices) {
    EventTable.Origin origin = eventTable.origin();
    Kind kind = eventTable.times().kind();
    double[] values = eventTable.times().values();
    WindowSpec requestedWindow = WindowSpec.fromOptions(options);
    boolean calendar =
        requestedWindow != null
            ? requestedWindow.calendar()
            : kind != Kind.NUMBER || (!origin.easyTpp() && UnixTimes.areRecent(values));
    checkOptions(eventTable, options, calendar);

    boolean mayBeRelative = eventTable.sequences() != null && kind != Kind.DATE;
    boolean relativeTimes =
        requestedWindow != null && TimestampConverter.hasRelativeTimes(eventTable, requestedWindow);
    LogClock clock =
        relativeTimes ? LogClock.UTC : LogClock.fit(eventTable, options.zone(), notices);
    var sortedEvents =
        new SortedEvents(
            eventTable,
            clock.createTimeAccessor(eventTable, calendar, notices),
            eventTable.marks(),
            false);
    TimeQuantization quantization =
        resolveQuantization(sortedEvents, options, calendar, origin.easyTpp());
    Unit unit = options.unit() == null && calendar ? Unit.HOURS : options.unit();

    if (origin.easyTpp() || WindowSpec.isWholeSequence(options.window())) {
      // Here the window only scales features, and its length comes from the training split.
      var config =
          new PreprocessingConfig(
              Layout.EASYTPP,
              WindowSpec.of(new DurationOption(1, calendar)),
              unit,
              clock,
              quantization,
              seed);
      PreprocessedLog log = partitionLog(eventTable, sortedEvents, config, notices);
      double maxLength =
          log.split(options.split()).training().stream()
              .mapToDouble(EventSequence::end)
              .max()
              .orElse(1);
      WindowSpec window =
          requestedWindow != null
              ? requestedWindow
              : WindowSpec.of(new DurationOption(maxLength * config.getUnitSize(), calendar))
                  .toRelative();
      PreprocessingConfig fitted = config.withWindow(window);
      return new PreprocessedLog(
          origin,
          fitted,
          log.windows,
          log.fingerprint,
          TimestampConverter.of(eventTable, fitted),
          log.linker,
          log.sequenceNames);
    }
    WindowSpec window =
        requestedWindow != null
            ? requestedWindow
            : WindowSelector.selectWindow(sortedEvents, kind, calendar, quantization);
    window = relativeTimes ? window.toRelative() : window;
    boolean relative = mayBeRelative && WindowPartitioner.fitsOneWindow(sortedEvents, window);
    var config =
        new PreprocessingConfig(
            relative ? Layout.RELATIVE : Layout.WINDOWS, window, unit, clock, quantization, seed);
    if (!relative) {
      config =
          config.withContinuity(
              Continuity.estimate(
                  config,
                  WindowSelector.computeEventsPerWindow(sortedEvents, window),
                  eventTable.types().names().size()));
    }
    if (requestedWindow == null) {
      notices.accept("Chose `window` " + window.text());
    }
    reportTimeHandling(config, kind, notices);
    return partitionLog(eventTable, sortedEvents, config, notices);
  }

  /** Preprocesses another log with a model's configuration. */
  public static PreprocessedLog apply(
      EventTable eventTable, PreprocessingConfig config, Consumer<String> notices) {
    return apply(prepareTable(eventTable, config, notices), config, false, notices);
  }

  /** {@code eventTable} must be a result of {@link #prepareTable}. */
  static PreprocessedLog apply(
      EventTable eventTable,
      PreprocessingConfig config,
      boolean retainRowIndices,
      Consumer<String> notices) {
    PreprocessingConfig effectiveConfig =
        TimestampConverter.of(eventTable, config).getEffectiveConfig();
    PreprocessedLog log =
        partitionLog(
            eventTable,
            SortedEvents.of(eventTable, effectiveConfig, retainRowIndices, notices),
            effectiveConfig,
            notices);
    return effectiveConfig.marks().columns().isEmpty()
        ? log.linkWindows()
        : log.withMarks(eventTable, effectiveConfig.marks(), retainRowIndices).linkWindows();
  }

  private PreprocessedLog linkWindows() {
    return config.linksWindows() ? withWindows(config, linker.linkWindows(windows)) : this;
  }

  private PreprocessedLog withWindows(PreprocessingConfig newConfig, WindowedLog newWindows) {
    return new PreprocessedLog(
        origin, newConfig, newWindows, fingerprint, converter, linker, sequenceNames);
  }

  private PreprocessedLog withMarks(
      EventTable eventTable, MarkEncoderSet marks, boolean retainRowIndices) {
    long featureBytes = (long) Float.BYTES * marks.width() * eventTable.size();
    Limits.checkMemory(origin.name(), eventTable.estimateBytes() + featureBytes);
    Function<int[], float[]> features = marks.createEncoder(eventTable);
    List<WindowedLog.Occupied> marked =
        windows.occupied().stream()
            .map(window -> window.withMarks(features.apply(window.rows()), retainRowIndices))
            .toList();
    var markedWindows = new WindowedLog(marked, windows.emptyRuns(), windows.length());
    return withWindows(config.withMarks(marks), markedWindows);
  }

  /** Checks that a log is compatible with a model's configuration, and converts numeric dates. */
  static EventTable prepareTable(
      EventTable eventTable, PreprocessingConfig config, Consumer<String> notices) {
    EventTable.Origin origin = eventTable.origin();
    // A table of sequences, such as a simulation, can be scored by EasyTPP's rules too.
    if (config.layout() == Layout.EASYTPP && eventTable.sequences() == null) {
      throw new InputException(
          origin.name()
              + " has no sequence column, but the model scores whole sequences; give `sequence`");
    }
    if (config.layout() != Layout.EASYTPP && origin.easyTpp()) {
      throw new InputException(
          origin.name()
              + " is EasyTPP's JSON, but the model was trained on a table, which is scored by other"
              + " rules");
    }
    boolean calendar = config.window().calendar();
    if (!calendar && eventTable.times().kind() != Kind.NUMBER) {
      throw new InputException(
          origin.name() + " has dates or clock times, but the model was trained on plain numbers");
    }
    return config.layout() == Layout.WINDOWS
        ? NumericDateDetector.convertDates(eventTable, config.window(), notices)
        : eventTable;
  }

  /**
   * Maps a sequence from {@link WindowedLog#all} or {@link #split} to its location. The weighted
   * empty sequence has none. Each call rebuilds the map, so cache the result.
   */
  public Function<EventSequence, Optional<WindowLocation>> locations() {
    var bySequence = new IdentityHashMap<double[], WindowedLog.Occupied>();
    windows.occupied().forEach(window -> bySequence.put(window.sequence().times(), window));
    return sequence -> Optional.ofNullable(bySequence.get(sequence.times())).map(this::getLocation);
  }

  private WindowLocation getLocation(WindowedLog.Occupied window) {
    String name = sequenceNames == null ? null : sequenceNames.get(window.group());
    return new WindowLocation(name, window.index(), window.start());
  }

  /** Returns the three splits; throws {@link InputException} if there are too few windows. */
  public DatasetSplits split(@Nullable Split rule) {
    EventTable.PredefinedSplit predefined = origin.ownSplit();
    if (predefined != null) {
      DatasetSplits splits = DatasetSplitter.split(windows, predefined);
      if (Stream.of(splits.training(), splits.validation(), splits.test())
          .anyMatch(List::isEmpty)) {
        throw new InputException(
            origin.name() + ": train, dev and test each need a sequence of two events or more");
      }
      return splits;
    }
    checkWindowCount(
        origin,
        config,
        windows.occupied().stream().filter(WindowedLog.Occupied::hasScoredEvents).count());
    return DatasetSplitter.split(windows, resolveSplit(rule), config.seed());
  }

  /** Replaces null with the default: by time if the log is dated, and else at random. */
  public Split resolveSplit(@Nullable Split rule) {
    return rule != null ? rule : isDated() ? Split.TIME : Split.RANDOM;
  }

  public boolean isDated() {
    return DatasetSplitter.isDated(windows);
  }

  public static void checkWindowCount(
      EventTable.Origin origin, PreprocessingConfig config, long windowCount) {
    if (windowCount < DatasetSplitter.MIN_WINDOW_COUNT) {
      String description =
          config.layout() == Layout.EASYTPP
              ? formatCount(windowCount, "sequence") + " of two events or more"
              : formatCount(windowCount, "usable window")
                  + " at `window` "
                  + config.window().text();
      throw new InputException(
          "%s has %s, and training needs at least %d; %s"
              .formatted(
                  origin.name(),
                  description,
                  DatasetSplitter.MIN_WINDOW_COUNT,
                  config.layout() == Layout.EASYTPP
                      ? "add sequences"
                      : "give a shorter `window`, or a longer log"));
    }
  }

  private static PreprocessedLog partitionLog(
      EventTable eventTable,
      SortedEvents sortedEvents,
      PreprocessingConfig config,
      Consumer<String> notices) {
    WindowedLog windows =
        WindowPartitioner.partitionEvents(eventTable, sortedEvents, config, notices);
    return new PreprocessedLog(
        eventTable.origin(),
        config,
        windows,
        sortedEvents.fingerprint,
        TimestampConverter.of(eventTable, config),
        new WindowLinker(config, sortedEvents.earliest, sortedEvents.latest),
        sortedEvents.groupNames);
  }

  private static void checkOptions(EventTable eventTable, WindowOptions options, boolean calendar) {
    String name = eventTable.origin().name();
    Kind kind = eventTable.times().kind();
    DurationOption resolution =
        options.resolution() == null ? null : DurationOption.parseResolution(options.resolution());
    if (calendar && eventTable.origin().easyTpp()) {
      throw new InputException(name + " has EasyTPP's plain times, so `window` must be a number");
    }
    if (WindowSpec.isWholeSequence(options.window()) && eventTable.sequences() == null) {
      throw new InputException(
          name + " has no sequence column, which `window` sequence needs; give `sequence`");
    }
    if (kind != Kind.NUMBER && !calendar) {
      throw createMissingUnitError(name, "`window`", options.window());
    }
    if (kind != Kind.NUMBER
        && resolution != null
        && !resolution.calendar()
        && resolution.size() > 0) {
      throw createMissingUnitError(name, "`resolution`", options.resolution());
    }
    if (kind == Kind.CLOCK && eventTable.sequences() == null && options.window() == null) {
      throw new InputException(
          name + " has times of day but no dates; name both columns, as in `time` DATE,TIME");
    }
    if (!calendar && (options.zone() != null || (resolution != null && resolution.calendar()))) {
      throw new InputException(
          "%s has plain numbers, which take no %s; to read them as Unix seconds, give a `window` such as day"
              .formatted(name, options.zone() != null ? "`zone`" : "unit in `resolution`"));
    }
  }

  private static InputException createMissingUnitError(
      String name, String option, @Nullable String value) {
    return new InputException(
        "%s has dates or clock times, so %s needs a unit, as in %sm or %sh"
            .formatted(name, option, value, value));
  }

  private static TimeQuantization resolveQuantization(
      SortedEvents sortedEvents, WindowOptions options, boolean calendar, boolean easyTpp) {
    if (options.resolution() != null) {
      return TimeQuantizationDetector.fromResolution(
          sortedEvents, DurationOption.parseResolution(options.resolution()).size());
    }
    return easyTpp
        ? TimeQuantizationDetector.fromResolution(sortedEvents, 0)
        : TimeQuantizationDetector.detectQuantization(sortedEvents, calendar);
  }

  private static void reportTimeHandling(
      PreprocessingConfig config, Kind kind, Consumer<String> notices) {
    boolean calendar = config.window().calendar();
    if (config.layout() == Layout.RELATIVE) {
      notices.accept("Each sequence is one window, and its times count from the window's start");
    } else if (calendar && kind == Kind.NUMBER) {
      Object zone = Objects.requireNonNullElse(config.clock().zone(), "UTC");
      notices.accept("The times are Unix times; windows follow the clock of " + zone);
    }
    TimeQuantization quantization = config.quantization();
    if (quantization.resolution() > 0) {
      notices.accept(
          "Spread each time over its resolution, "
              + new DurationOption(quantization.resolution(), calendar).formatOption());
    }
    List<Double> fractions = quantization.roundingShares();
    if (!fractions.isEmpty()) {
      var message = new StringJoiner(", ", "Undid the rounding of clock times: ", "");
      for (int i = 1; i < fractions.size(); i++) {
        if (fractions.get(i) > 0) {
          message.add(
              String.format(
                  Locale.ROOT,
                  "%.0f%% to %d min",
                  100 * fractions.get(i),
                  TimeQuantization.ROUNDINGS.get(i)));
        }
      }
      notices.accept(message.toString());
    }
  }
}
