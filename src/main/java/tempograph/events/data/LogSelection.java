package tempograph.events.data;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.WindowedLog.Occupied;

/** Some of a log's steps: a range of them in each of some windows. Times are in the log's unit. */
public record LogSelection(PreprocessedLog log, List<Part> parts) {
  /** The steps of {@code window} from index {@code from} up to {@code to}. */
  public record Part(Occupied window, int from, int to) {
    int countEvents() {
      return Math.min(to, window.sequence().getEventCount()) - from;
    }

    /** A part that reaches the window's end shares its arrays, by which rows are looked up. */
    EventSequence toSequence() {
      EventSequence whole = window.sequence();
      return to == whole.getStepCount()
          ? whole.withScoredRange(from, whole.end())
          : whole.select(IntStream.range(0, to).toArray(), whole.start(to), from);
    }
  }

  /** The steps that a model was trained on, and the others. */
  public record Overlap(LogSelection seen, LogSelection unseen) {}

  public static Overlap findOverlap(PreprocessedLog log, List<EventFilter> filters) {
    List<Occupied> windows = log.windows().occupied();
    double[] seenUntil = SeenEventDetector.findSeenUntil(windows, filters, log.config());
    var seen = new ArrayList<Part>();
    var unseen = new ArrayList<Part>();
    for (int index = 0; index < windows.size(); index++) {
      Occupied window = windows.get(index);
      EventSequence events = window.sequence();
      int firstUnseen =
          Math.max(
              events.countEventsBefore(window.toSequenceTime(seenUntil[index], log.config())),
              events.contextCount());
      boolean allSeen =
          firstUnseen == events.getEventCount() && seenUntil[index] > Double.NEGATIVE_INFINITY;
      int boundary = allSeen ? events.getStepCount() : firstUnseen;
      addPart(seen, window, events.contextCount(), boundary);
      addPart(unseen, window, boundary, events.getStepCount());
    }
    return new Overlap(new LogSelection(log, seen), new LogSelection(log, unseen));
  }

  /**
   * The steps that begin from {@code from} up to {@code to}. Unless the log is continuous, a window
   * stays whole, and its start decides.
   */
  public LogSelection selectTimeRange(double from, double to) {
    var selected = new ArrayList<Part>();
    for (Part part : parts) {
      addPart(selected, part.window, findFirstStep(part, from), findFirstStep(part, to));
    }
    return new LogSelection(log, selected);
  }

  private int findFirstStep(Part part, double time) {
    if (log.config().layout() != Layout.WINDOWS) {
      return part.window.start() >= time ? part.from : part.to;
    }
    EventSequence events = part.window.sequence();
    double offset = part.window.toSequenceTime(time, log.config());
    int step = Math.max(events.origin(), 0) >= offset ? 0 : events.countEventsBefore(offset) + 1;
    return Math.clamp(step, part.from, part.to);
  }

  /**
   * The time at which each step that ends with an event begins, sorted. The log must be continuous.
   */
  public double[] listStepTimes() {
    return parts.stream()
        .flatMapToDouble(part -> {
          IntToDoubleFunction toTime =
              step ->
                  part.window.start()
                      + Math.max(part.window.sequence().start(step), 0)
                          * log.config().getUnitSize();
          return IntStream.range(part.from, part.from + part.countEvents()).mapToDouble(toTime);
        })
        .sorted()
        .toArray();
  }

  /** The parts with ranks from {@code from} up to {@code to}, in a random order. */
  public LogSelection selectRandomParts(long from, long to) {
    return new LogSelection(
        log,
        parts.stream()
            .sorted(
                Comparator.comparingLong(part ->
                    DatasetSplitter.computeRandomPosition(part.window, log.config().seed())))
            .skip(from)
            .limit(to - from)
            .toList());
  }

  /** The events of the selected windows, unselected ones included. */
  public long countWindowEvents() {
    return parts.stream().mapToLong(part -> part.window.eventHashes().length).sum();
  }

  public long countEvents() {
    return parts.stream().mapToLong(Part::countEvents).sum();
  }

  /** The selected steps, with the share of the empty windows that they have of the others. */
  public List<EventSequence> toSequences() {
    WindowedLog windows = log.windows();
    double share = (double) parts.size() / windows.occupied().size();
    return windows.appendEmptyWindows(
        parts.stream().map(Part::toSequence).toList(),
        Math.round(share * (double) windows.countEmptyWindows()));
  }

  private static void addPart(List<Part> parts, Occupied window, int from, int to) {
    if (from < to && window.sequence().start(from) < window.sequence().end()) {
      parts.add(new Part(window, from, to));
    }
  }
}
