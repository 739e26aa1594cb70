package tempograph.events.data;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.io.TextUtils;

/** Infers the resolution of a log's times, and the fractions that were manually rounded. */
final class TimeQuantizationDetector {
  private static final double[] CLOCK_STEPS = {
    86_400, 3600, 1800, 900, 600, 300, 60, 30, 15, 10, 5, 1, 0.1, 0.01, 0.001
  };
  private static final double[] DECIMAL_STEPS = {1, 0.1, 0.01, 0.001};

  /** The fraction of times that may be off the grid; a few do not make the other ties exact. */
  private static final double MAX_OFF_GRID_FRACTION = 0.02;

  /**
   * A gap may differ from a multiple of the step by this fraction of it, as input times are
   * rounded.
   */
  private static final double TOLERANCE = 0.01;

  private static final int MAX_STEPS_IN_SMALLEST_GAP = 1000;
  private static final double TIE_BREAK_GAP_FRACTION = 0.1;
  private static final double MIN_ROUNDING_FRACTION = 0.02;
  private static final int EM_ITERATION_COUNT = 200;

  /** A time is a batch if it has this many times the rows of the median time. */
  private static final int MIN_BATCH_RATIO = 20;

  private TimeQuantizationDetector() {}

  static TimeQuantization detectQuantization(SortedEvents sortedEvents, boolean calendar) {
    double step =
        Arrays.stream(calendar ? CLOCK_STEPS : DECIMAL_STEPS)
            .filter(candidate -> fitsGrid(sortedEvents.times, candidate))
            .findFirst()
            .orElse(0);
    boolean resolved = step > 0 && (calendar || sortedEvents.findSmallestGap() < 1.5 * step);
    if (!resolved) {
      step = Math.max(step, findCommonDivisor(sortedEvents));
    }
    TimeQuantization quantization = fromResolution(sortedEvents, step);
    return calendar && step == DurationOption.MINUTE
        ? new TimeQuantization(
            step, quantization.sliver(), estimateRoundingFractions(sortedEvents.times))
        : quantization;
  }

  /** The grid of a known resolution, which is 0 for exact times. */
  static TimeQuantization fromResolution(SortedEvents sortedEvents, double resolution) {
    double gap = sortedEvents.findSmallestGap();
    // If no group has two distinct times, the log's time span is the only available scale.
    double scale = Math.max(sortedEvents.latest - sortedEvents.earliest, 1) * 1e-6;
    return new TimeQuantization(
        resolution, TIE_BREAK_GAP_FRACTION * (Double.isFinite(gap) ? gap : scale), List.of());
  }

  /**
   * Whether most rows, and most distinct times, are on the grid. The second condition keeps a batch
   * of rows at midnight from making the other times look like dates.
   */
  private static boolean fitsGrid(double[] times, double step) {
    long maxOffGridCount = (long) (MAX_OFF_GRID_FRACTION * times.length);
    long offGridCount = 0;
    for (double time : times) {
      if (!isOnGrid(time, step) && ++offGridCount > maxOffGridCount) {
        return false;
      }
    }
    if (offGridCount == 0) {
      return true;
    }
    long distinctCount =
        Arrays.stream(times).filter(time -> !isOnGrid(time, step)).distinct().count();
    return Arrays.stream(times)
        .filter(time -> isOnGrid(time, step))
        .distinct()
        .skip(distinctCount)
        .findAny()
        .isPresent();
  }

  private static boolean isOnGrid(double time, double step) {
    return Math.abs(time - Math.rint(time / step) * step) <= 2 * Math.ulp(time);
  }

  /** The largest step that divides all gaps, whatever their unit: 1/3600 for seconds as hours. */
  private static double findCommonDivisor(SortedEvents sortedEvents) {
    // One array holds the sorted times, and then the gaps between them.
    double[] gaps = sortedEvents.times.clone();
    Arrays.sort(gaps);
    double tolerance = sortedEvents.getTolerance();
    int gapCount = 0;
    for (int row = 1; row < gaps.length; row++) {
      double gap = gaps[row] - gaps[row - 1];
      if (gap > tolerance) {
        gaps[gapCount++] = gap;
      }
    }
    Arrays.sort(gaps, 0, gapCount);
    for (int stepCount = 1; gapCount > 0 && stepCount <= MAX_STEPS_IN_SMALLEST_GAP; stepCount++) {
      double step = refineStep(gaps, gapCount, gaps[0] / stepCount);
      if (step > 0) {
        double roundedStep = Double.parseDouble(TextUtils.formatPlain(step, 3));
        return Math.abs(roundedStep - step) < 1e-7 * step ? roundedStep : step;
      }
    }
    return 0;
  }

  /**
   * Refines a step estimate over ascending gaps, each of which makes it precise enough for the
   * next. Returns 0 if a gap is not a multiple of the step.
   */
  private static double refineStep(double[] sortedGaps, int gapCount, double initialStep) {
    double step = initialStep;
    double length = 0;
    double stepCount = 0;
    for (int i = 0; i < gapCount; i++) {
      double gap = sortedGaps[i];
      double multiple = Math.rint(gap / step);
      if (Math.abs(gap / step - multiple) > TOLERANCE) {
        return 0;
      }
      length += gap;
      stepCount += multiple;
      step = length / stepCount;
    }
    return step;
  }

  /** A batch of rows with one time is no rounding, so it counts as a typical time of its minute. */
  private static double[] countByMinuteOfHour(double[] times) {
    double[] sorted = times.clone();
    Arrays.sort(sorted);
    var tieCounts = new IntStream.Builder[60];
    Arrays.setAll(tieCounts, _ -> IntStream.builder());
    for (int from = 0, to = 0; from < sorted.length; from = to) {
      while (to < sorted.length && sorted[to] == sorted[from]) {
        to++;
      }
      tieCounts[TimeQuantization.getMinuteOfHour(sorted[from])].add(to - from);
    }
    return Arrays.stream(tieCounts)
        .map(builder -> builder.build().sorted().toArray())
        .mapToDouble(counts -> {
          int median = counts.length == 0 ? 0 : counts[(counts.length - 1) / 2];
          return Arrays.stream(counts)
              .mapToLong(count -> count / median >= MIN_BATCH_RATIO ? median : count)
              .sum();
        })
        .toArray();
  }

  /** Fits a mixture of the roundings to the minutes of the hour, by EM. */
  private static List<Double> estimateRoundingFractions(double[] times) {
    double[] frequency = countByMinuteOfHour(times);
    double total = Arrays.stream(frequency).sum();
    var fractions = new double[TimeQuantization.ROUNDINGS.size()];
    Arrays.fill(fractions, 1.0 / fractions.length);
    for (int iteration = 0; iteration < EM_ITERATION_COUNT; iteration++) {
      var next = new double[fractions.length];
      for (int minute = 0; minute < frequency.length; minute++) {
        double[] probabilities = TimeQuantization.computeRoundingProbabilities(fractions, minute);
        for (int i = 0; i < next.length; i++) {
          next[i] += probabilities[i] * frequency[minute] / total;
        }
      }
      fractions = next;
    }
    boolean found = false;
    for (int i = 1; i < fractions.length; i++) {
      fractions[i] = fractions[i] < MIN_ROUNDING_FRACTION ? 0 : fractions[i];
      found |= fractions[i] > 0;
    }
    return found ? Arrays.stream(fractions).boxed().toList() : List.of();
  }
}
