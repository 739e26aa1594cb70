package tempograph.events.data;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import tempograph.math.CounterRng;

/**
 * Adds noise that reverses the rounding of times. A sample depends on the event's sequence, time,
 * type and index among duplicates, and never on row order.
 */
final class Dequantizer {
  private static final double NO_LIMIT = Double.POSITIVE_INFINITY;

  private final TimeQuantization quantization;
  private final long seed;
  private final double[][] probabilitiesByMinute;
  private final SortedEvents sortedEvents;
  private final boolean preservesExactTimes;
  private final boolean calendar;

  Dequantizer(SortedEvents sortedEvents, PreprocessingConfig config) {
    this.sortedEvents = sortedEvents;
    quantization = config.quantization();
    seed = config.seed();
    preservesExactTimes =
        quantization.sourceFingerprint() != null
            && quantization.sourceFingerprint() != sortedEvents.fingerprint;
    calendar = config.window().calendar();
    double[] fractions =
        quantization.roundingShares().stream().mapToDouble(Double::doubleValue).toArray();
    probabilitiesByMinute =
        IntStream.range(0, 60)
            .mapToObj(m -> TimeQuantization.computeRoundingProbabilities(fractions, m))
            .toArray(double[][]::new);
  }

  /**
   * Converts each time to an offset, adds noise, and sorts again.
   *
   * @param toOffset converts a time to an offset from a nearby origin, so that small noise is not
   *     lost to floating-point rounding
   * @param constrain maps a result that is out of bounds back into range
   */
  void dequantize(DoubleUnaryOperator toOffset, DoubleUnaryOperator constrain) {
    sortedEvents.forEachGroup(
        group -> dequantize(group, sortedEvents.groupStarts[group], NO_LIMIT, toOffset, constrain));
    sortedEvents.sort();
  }

  /**
   * Dequantizes a group's rows from index {@code from}, up to {@code limit}. The results are
   * relative to {@code start}.
   */
  void dequantizeUpTo(int group, int from, double start, double limit) {
    double maxOffset = limit - start;
    dequantize(group, from, limit, time -> time - start, time -> reflectIntoRange(time, maxOffset));
    new RowSorter(sortedEvents.times, sortedEvents.types, sortedEvents.rows)
        .sort(from, sortedEvents.groupStarts[group + 1]);
  }

  /** Reflects a time back between 0 and {@code end}. */
  static double reflectIntoRange(double time, double end) {
    if (time >= 0 && time <= end) {
      return time;
    }
    return end > 0 ? Math.abs(Math.IEEEremainder(time, 2 * end)) : 0;
  }

  private void dequantize(
      int group,
      int first,
      double limit,
      DoubleUnaryOperator toOffset,
      DoubleUnaryOperator constrain) {
    double[] times = sortedEvents.times;
    int[] types = sortedEvents.types;
    int[] duplicateCounts = new int[sortedEvents.typeHashes.length];
    long groupKey = CounterRng.bits(seed, sortedEvents.groupHashes[group]);
    int end = sortedEvents.groupStarts[group + 1];
    for (int from = first; from < end; ) {
      double time = times[from];
      long tick = computeTick(time);
      int to = from + 1;
      while (to < end && computeTick(times[to]) == tick) {
        to++;
      }
      long timeKey = CounterRng.bits(groupKey, tick);
      double previous = Double.NaN;
      for (int row = from; row < to; row++) {
        // Duplicate times imply rounding, even if they are off the grid.
        boolean repeated = times[row] == previous || (row + 1 < to && times[row] == times[row + 1]);
        boolean isExact =
            preservesExactTimes && !repeated && quantization.isExact(times[row], calendar);
        previous = times[row];
        long typeKey = CounterRng.bits(timeKey, sortedEvents.typeHashes[types[row]]);
        long key = CounterRng.bits(typeKey, duplicateCounts[types[row]]++);
        double shift = isExact ? 0 : sampleShift(time, key, to > from + 1, limit - times[row]);
        times[row] = constrain.applyAsDouble(toOffset.applyAsDouble(times[row]) + shift);
      }
      for (; from < to; from++) {
        duplicateCounts[types[from]] = 0;
      }
    }
  }

  /** Keying on the grid step makes the noise independent of the log's time unit. */
  private long computeTick(double time) {
    double steps = time / quantization.resolution();
    // The offset 0.27 keeps whole and half steps away from the boundary between two ticks.
    return Math.abs(steps) < 0x1p52
        ? (long) Math.floor(steps + 0.27)
        : Double.doubleToLongBits(time);
  }

  private double sampleShift(double time, long key, boolean tied, double maxShift) {
    double uniformSample = sampleUniform(key, 0);
    if (quantization.resolution() == 0) {
      return tied ? computeForwardShift(uniformSample, quantization.sliver(), maxShift) : 0;
    }
    if (!quantization.roundingShares().isEmpty()) {
      double[] probabilities = probabilitiesByMinute[TimeQuantization.getMinuteOfHour(time)];
      double remainingProbability = sampleUniform(key, 1);
      for (int i = probabilities.length - 1; i > 0; i--) {
        remainingProbability -= probabilities[i];
        if (remainingProbability < 0) {
          // Manual entry rounds to the nearest step, whereas a clock truncates the seconds.
          int steps = TimeQuantization.ROUNDINGS.get(i);
          double excess = Math.max(0, quantization.resolution() * (0.5 + steps / 2.0) - maxShift);
          return quantization.resolution() * (0.5 + steps * (uniformSample - 0.5))
              - uniformSample * excess;
        }
      }
    }
    return computeForwardShift(uniformSample, quantization.resolution(), maxShift);
  }

  /** Events exactly at the limit cannot move forward, so they move backward. */
  private double computeForwardShift(double uniformSample, double width, double maxShift) {
    return maxShift > 0
        ? uniformSample * Math.min(width, maxShift)
        : (uniformSample - 1) * quantization.sliver();
  }

  static double sampleUniform(long key, int counter) {
    return ((double) (CounterRng.bits(key, counter) >>> 12) + 0.5) * 0x1p-52;
  }
}
