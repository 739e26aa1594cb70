package tempograph.events.data;

import static tempograph.compute.kernel.sequence.EventSequence.NO_EVENT;
import static tempograph.io.TextUtils.formatCount;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Limits;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.read.EventTable;
import tempograph.io.InputException;

/** Dequantizes {@link SortedEvents} in place, and partitions them into windows. */
public final class WindowPartitioner {
  /** The first window counts as complete if the log starts within this fraction of it. */
  private static final double MAX_START_DELAY_FRACTION = 0.01;

  private static final double MAX_WINDOW_COUNT = 1e12;

  /** Includes the sequence object, the array headers and the entry in a split's list. */
  private static final long BYTES_PER_WINDOW = 200;

  private final EventTable eventTable;
  private final SortedEvents sortedEvents;
  private final PreprocessingConfig config;
  private final WindowSpec window;
  private final Dequantizer dequantizer;

  /** In order of input time. Dequantization changes that order only among neighbouring events. */
  private final int[] eventHashes;

  private final List<WindowedLog.Occupied> occupied = new ArrayList<>();
  private final List<WindowedLog.EmptyRun> empty = new ArrayList<>();
  private long estimatedBytes;
  private long outsideHoursCount;
  private long partialWindowEventCount;
  private long singleEventGroupCount;

  private WindowPartitioner(
      EventTable eventTable, SortedEvents sortedEvents, PreprocessingConfig config) {
    this.eventTable = eventTable;
    estimatedBytes = eventTable.estimateBytes();
    this.sortedEvents = sortedEvents;
    this.config = config;
    this.window = config.window();
    this.dequantizer = new Dequantizer(sortedEvents, config);
    eventHashes = EventHasher.hashEvents(sortedEvents, config);
  }

  public static WindowedLog partitionEvents(
      EventTable eventTable,
      SortedEvents sortedEvents,
      PreprocessingConfig config,
      Consumer<String> notices) {
    var partitioner = new WindowPartitioner(eventTable, sortedEvents, config);
    if (config.layout() == Layout.EASYTPP) {
      partitioner.partitionFromFirstEvents();
    } else if (config.layout() == Layout.RELATIVE && fitsOneWindow(sortedEvents, config.window())) {
      partitioner.partitionOnePerGroup();
    } else {
      partitioner.partitionContinuousLog();
    }
    if (partitioner.outsideHoursCount > 0) {
      notices.accept(
          "Left out %s outside %s"
              .formatted(
                  formatCount(partitioner.outsideHoursCount, "event"), config.window().text()));
    }
    if (partitioner.partialWindowEventCount > 0) {
      notices.accept(
          "Left out %s in the first window, which the log covers only partly"
              .formatted(formatCount(partitioner.partialWindowEventCount, "event")));
    }
    if (partitioner.singleEventGroupCount > 0) {
      notices.accept(
          "Left out %s with only one event, which leaves no wait to score"
              .formatted(formatCount(partitioner.singleEventGroupCount, "sequence")));
    }
    return new WindowedLog(
        List.copyOf(partitioner.occupied), List.copyOf(partitioner.empty), config.length());
  }

  static boolean fitsOneWindow(SortedEvents sortedEvents, WindowSpec window) {
    return (sortedEvents.earliest >= 0 && sortedEvents.latest <= window.period())
        || window.getIndex(sortedEvents.earliest) == window.getIndex(sortedEvents.latest);
  }

  private void partitionFromFirstEvents() {
    // With no resolution, tied events keep the order of the file.
    if (config.quantization().resolution() > 0) {
      dequantizer.dequantize(time -> time, time -> time);
    }
    for (int group = 0; group < sortedEvents.groups(); group++) {
      int first = sortedEvents.groupStarts[group];
      int to = sortedEvents.groupStarts[group + 1];
      if (to - first > 1) {
        double start = sortedEvents.times[first];
        EventSequence sequence =
            sortedEvents.createSequence(first + 1, to, start, 0, sortedEvents.types[first], config);
        // The index orders dated sequences for a split by time.
        addWindow(group, config.window().calendar() ? (long) start : 0, start, first + 1, sequence);
      } else {
        singleEventGroupCount += to - first;
      }
    }
  }

  private void partitionOnePerGroup() {
    double period = window.period();
    // All times are in one window, or exactly at the end of the window that starts at zero.
    boolean includesEnd = window.startOffset() == 0 && sortedEvents.earliest >= 0;
    double start =
        sortedEvents.earliest >= 0 && sortedEvents.latest <= period
            ? window.startOffset()
            : window.getStart(window.getIndex(sortedEvents.earliest));
    dequantizer.dequantize(
        time ->
            includesEnd && time <= period ? time : time - window.getStart(window.getIndex(time)),
        time ->
            window.isContiguous()
                ? Dequantizer.reflectIntoRange(time, period)
                : time - Math.floor(time / period) * period);
    for (int group = 0; group < sortedEvents.groups(); group++) {
      int from = sortedEvents.groupStarts[group];
      int to = sortedEvents.groupStarts[group + 1];
      int activeEnd = findEndOfActiveHours(from, to, 0);
      outsideHoursCount += to - activeEnd;
      if (activeEnd > from) {
        addWindow(
            group,
            0,
            start,
            from,
            sortedEvents.createSequence(from, activeEnd, 0, window.length(), NO_EVENT, config));
      } else {
        empty.add(new WindowedLog.EmptyRun(0, 1));
      }
    }
  }

  private void partitionContinuousLog() {
    if ((sortedEvents.latest - sortedEvents.earliest) / window.period() > MAX_WINDOW_COUNT) {
      throw new InputException(
          "`window` %s is far too short for this log; give a longer one".formatted(window.text()));
    }
    long firstIndex = window.getIndex(sortedEvents.earliest);
    double origin = window.getStart(firstIndex);
    double startDelay = sortedEvents.earliest - origin;
    boolean covered =
        startDelay < config.quantization().resolution()
            || startDelay <= MAX_START_DELAY_FRACTION * window.length();
    dequantizer.dequantize(time -> time - origin, t -> window.isContiguous() ? Math.abs(t) : t);
    double logEnd =
        Arrays.stream(sortedEvents.groupStarts)
            .filter(end -> end > 0)
            .mapToDouble(end -> sortedEvents.times[end - 1])
            .reduce(sortedEvents.otherShardsEnd, Math::max);
    for (int group = 0; group < sortedEvents.groups(); group++) {
      partitionGroup(group, firstIndex, covered, logEnd);
    }
  }

  /** Times and window numbers are relative to the log's first window. */
  private void partitionGroup(int group, long firstIndex, boolean covered, double logEnd) {
    long firstKeptWindow = covered || config.continuity().meanGap() > 0 ? 0 : 1;
    int first = sortedEvents.groupStarts[group];
    int end = sortedEvents.groupStarts[group + 1];
    long nextWindow = Long.MAX_VALUE;
    for (int from = first, to = first; from < end; from = to) {
      long relativeIndex = getRelativeWindowIndex(from);
      while (to < end && getRelativeWindowIndex(to) == relativeIndex) {
        to++;
      }
      double start = (double) relativeIndex * window.period();
      int activeEnd = findEndOfActiveHours(from, to, start);
      outsideHoursCount += to - activeEnd;
      // A window whose events are all outside its daily hours counts as empty.
      long emptyUntil = activeEnd > from ? relativeIndex : relativeIndex + 1;
      if (emptyUntil > nextWindow) {
        empty.add(new WindowedLog.EmptyRun(firstIndex + nextWindow, emptyUntil - nextWindow));
      }
      nextWindow = Math.max(relativeIndex + 1, firstKeptWindow);
      if (relativeIndex < firstKeptWindow) {
        partialWindowEventCount += activeEnd - from;
      } else if (activeEnd > from) {
        double length = Math.min(window.length(), logEnd - start);
        long index = firstIndex + relativeIndex;
        EventSequence sequence =
            sortedEvents.createSequence(from, activeEnd, start, length, NO_EVENT, config);
        if (relativeIndex == 0 && !covered) {
          double origin =
              config
                  .continuity()
                  .imputeOrigin(sequence, config.seed(), sortedEvents.groupHashes[group]);
          sequence = sequence.withOrigin(Math.max(origin, 0));
        }
        addWindow(group, index, window.getStart(index), from, sequence);
      }
    }
  }

  private long getRelativeWindowIndex(int row) {
    return (long) Math.floor(sortedEvents.times[row] / window.period());
  }

  private int findEndOfActiveHours(int from, int to, double start) {
    int end = to;
    while (!window.isContiguous()
        && end > from
        && sortedEvents.times[end - 1] - start >= window.length()) {
      end--;
    }
    return end;
  }

  private void addWindow(int group, long index, double start, int from, EventSequence sequence) {
    int[] hashes = Arrays.copyOfRange(eventHashes, from, from + sequence.getEventCount());
    int[] rows = sortedEvents.copyRowIndices(from, sequence.getEventCount());
    estimatedBytes +=
        BYTES_PER_WINDOW
            + (config.linksWindows()
                ? estimateLinkBytes(from - sortedEvents.groupStarts[group])
                : 0);
    Limits.checkMemory(eventTable.origin().name(), estimatedBytes);
    occupied.add(
        new WindowedLog.Occupied(
            group, index, start, sortedEvents.groupHashes[group], sequence, rows, hashes));
  }

  /** The memory of a window's linked copy, excluding its own events. */
  private long estimateLinkBytes(int earlierEventCount) {
    long contextLength =
        Math.min(
            earlierEventCount,
            config.continuity().historyLength()
                + (config.continuity().keepsClocks() ? sortedEvents.typeHashes.length : 0));
    return BYTES_PER_WINDOW
        + contextLength
            * (Double.BYTES + Integer.BYTES + (long) Float.BYTES * config.marks().width());
  }
}
