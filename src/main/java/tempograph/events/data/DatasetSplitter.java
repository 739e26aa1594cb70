package tempograph.events.data;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import tempograph.events.Split;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.data.read.EventTable;
import tempograph.math.CounterRng;

/**
 * Splits windows 60/20/20. A model stores only the rule and the seed, so the result for a given log
 * must never change.
 */
public final class DatasetSplitter {
  public static final int MIN_WINDOW_COUNT = 3;

  public static final double VALIDATION_FROM = 0.6;
  public static final double TEST_FROM = 0.8;

  /** Order statistics of the non-empty windows' sort positions, and counts of empty windows. */
  public interface Positions {
    long count();

    /** The position with this zero-based rank. */
    long getPosition(long rank);

    long findCeiling(long position);

    long findFloor(long position);

    long countEmptyWindows();

    long countEmptyWindowsBefore(long index);
  }

  /** The first positions of the validation and test splits, and each split's empty window count. */
  public record SplitBoundaries(
      long validationFrom,
      long testFrom,
      long emptyTrainingCount,
      long emptyValidationCount,
      long emptyTestCount) {}

  @SuppressWarnings("ArrayRecordComponent") // There is a position for each window.
  private record SortedPositions(long[] sorted, WindowedLog windows) implements Positions {
    @Override
    public long count() {
      return sorted.length;
    }

    @Override
    public long getPosition(long rank) {
      return sorted[(int) rank];
    }

    @Override
    public long findCeiling(long position) {
      return DatasetSplitter.findCeiling(sorted, position);
    }

    @Override
    public long findFloor(long position) {
      return DatasetSplitter.findFloor(sorted, position);
    }

    @Override
    public long countEmptyWindows() {
      return windows.countEmptyWindows();
    }

    @Override
    public long countEmptyWindowsBefore(long index) {
      return windows.emptyRuns().stream()
          .mapToLong(run -> Math.clamp(index - run.first(), 0L, run.count()))
          .sum();
    }
  }

  private DatasetSplitter() {}

  /** Whether the windows with scored events have enough dates to be split by date. */
  static boolean isDated(WindowedLog windows) {
    return windows.occupied().stream()
            .filter(Occupied::hasScoredEvents)
            .map(Occupied::index)
            .distinct()
            .limit(MIN_WINDOW_COUNT)
            .count()
        == MIN_WINDOW_COUNT;
  }

  /** Requires at least {@link #MIN_WINDOW_COUNT} windows with scored events. */
  static DatasetSplits split(WindowedLog windows, Split rule, long seed) {
    List<Occupied> occupied = windows.occupied();
    boolean byDate = rule == Split.TIME && isDated(windows);
    ToLongFunction<Occupied> position =
        byDate
            ? Occupied::index
            : rule == Split.TIME
                ? window ->
                    ((long) window.group() << 32) + window.index() - occupied.getFirst().index()
                : window -> computeRandomPosition(window, seed);
    long[] sorted =
        occupied.stream().filter(Occupied::hasScoredEvents).mapToLong(position).sorted().toArray();
    return split(
        windows, position, computeBoundaries(new SortedPositions(sorted, windows), byDate));
  }

  public static long computeRandomPosition(Occupied window, long seed) {
    return CounterRng.bits(seed, CounterRng.bits(window.groupHash(), window.index()));
  }

  /** Windows with equal positions stay in one split, so no date is in two splits. */
  public static SplitBoundaries computeBoundaries(Positions positions, boolean byDate) {
    long second = positions.findCeiling(positions.findCeiling(Long.MIN_VALUE) + 1);
    long last = positions.findFloor(Long.MAX_VALUE);
    long validation =
        Math.clamp(
            positions.getPosition(scaleCount(VALIDATION_FROM, positions.count())),
            second,
            positions.findFloor(last - 1));
    long test =
        Math.clamp(
            positions.getPosition(scaleCount(TEST_FROM, positions.count())),
            positions.findCeiling(validation + 1),
            last);
    long emptyCount = positions.countEmptyWindows();
    long beforeValidation =
        byDate
            ? positions.countEmptyWindowsBefore(validation)
            : scaleCount(VALIDATION_FROM, emptyCount);
    long beforeTest =
        byDate ? positions.countEmptyWindowsBefore(test) : scaleCount(TEST_FROM, emptyCount);
    return new SplitBoundaries(
        validation, test, beforeValidation, beforeTest - beforeValidation, emptyCount - beforeTest);
  }

  public static DatasetSplits split(
      WindowedLog windows, ToLongFunction<Occupied> position, SplitBoundaries boundaries) {
    List<List<Occupied>> parts = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Occupied window : windows.occupied()) {
      long windowPosition = position.applyAsLong(window);
      parts
          .get(
              windowPosition < boundaries.validationFrom
                  ? 0
                  : windowPosition < boundaries.testFrom ? 1 : 2)
          .add(window);
    }
    return new DatasetSplits(
        windows.createSequences(parts.get(0), boundaries.emptyTrainingCount),
        windows.createSequences(parts.get(1), boundaries.emptyValidationCount),
        windows.createSequences(parts.get(2), boundaries.emptyTestCount));
  }

  /** Applies the predefined split of an EasyTPP directory. A split may be empty. */
  static DatasetSplits split(WindowedLog windows, EventTable.PredefinedSplit predefined) {
    return split(
        windows,
        Occupied::group,
        new SplitBoundaries(predefined.validationFrom(), predefined.testFrom(), 0, 0, 0));
  }

  private static long scaleCount(double fraction, long count) {
    return Math.round(fraction * (double) count);
  }

  public static long findCeiling(long[] sorted, long lowerBound) {
    int below = countBelow(sorted, lowerBound);
    return below < sorted.length ? sorted[below] : Long.MAX_VALUE;
  }

  public static long findFloor(long[] sorted, long upperBound) {
    int count = upperBound == Long.MAX_VALUE ? sorted.length : countBelow(sorted, upperBound + 1);
    return count > 0 ? sorted[count - 1] : Long.MIN_VALUE;
  }

  /** Lower bound. With duplicate positions, Arrays.binarySearch returns an arbitrary match. */
  public static int countBelow(long[] sorted, long position) {
    int low = 0;
    for (int high = sorted.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
