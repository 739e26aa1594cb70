package tempograph.events.evaluate;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Assessment.Phase;
import tempograph.events.model.Hazards;
import tempograph.events.model.WindowPeriod;
import tempograph.math.ArrayMath;

/** Observed and expected events of each type, in equal parts of the window. */
final class BinnedRates {
  /** The part of a step beyond this many windows is spread evenly over the bins. */
  private static final int MAX_RESOLVED_WINDOWS = 2;

  private final boolean wraps;
  private final double width;
  private final double[] observedDurations;
  private final double[][] observed;
  private final double[][] expected;

  BinnedRates(int binCount, int typeCount, WindowPeriod period) {
    wraps = period.carriesHistory();
    width = period.length() / binCount;
    observedDurations = new double[binCount];
    observed = new double[binCount][typeCount];
    expected = new double[binCount][typeCount];
  }

  /**
   * Distributes over the bins a step's {@code cumulativeHazards}, with one more call for each
   * boundary that it crosses.
   */
  void add(EventSequence sequence, int step, Hazards hazards, double[] cumulativeHazards) {
    addStep(
        sequence,
        step,
        (byType, wait) -> hazards.computeCumulativeHazards(wait, byType),
        cumulativeHazards);
  }

  private void addStep(
      EventSequence sequence,
      int step,
      ObjDoubleConsumer<double[]> computeHazards,
      double[] cumulativeHazards) {
    double start = sequence.start(step);
    double gap = sequence.gap(step);
    long first = getUnwrappedBin(start);
    long last = getUnwrappedBin(start + gap);
    int boundaryCount = countBoundaries(start, gap);
    double previousWait = 0;
    var previousHazards = new double[cumulativeHazards.length];
    for (int index = 0; index <= boundaryCount; index++) {
      double wait = index == boundaryCount ? gap : getWaitUntilEnd(first + index, start, gap);
      if (wait <= previousWait) {
        continue;
      }
      double[] currentHazards = cumulativeHazards;
      if (index < boundaryCount) {
        currentHazards = new double[cumulativeHazards.length];
        computeHazards.accept(currentHazards, wait);
      }
      int binCount = index == boundaryCount && first + index < last ? observed.length : 1;
      double weight = sequence.weight() / binCount;
      for (int offset = 0; offset < binCount; offset++) {
        int bin = Math.floorMod(first + index + offset, observed.length);
        for (int type = 0; type < previousHazards.length; type++) {
          expected[bin][type] += weight * (currentHazards[type] - previousHazards[type]);
        }
        observedDurations[bin] += weight * (wait - previousWait);
      }
      previousWait = wait;
      previousHazards = currentHazards;
    }
    if (step < sequence.getEventCount()) {
      observed[Math.floorMod(last, observed.length)][sequence.getNextType(step)]++;
    }
  }

  /** Adds a step's duration and its event, but no expected counts. */
  void addObservation(EventSequence sequence, int step) {
    addStep(sequence, step, (_, _) -> {}, new double[0]);
  }

  /** {@code counts} is by bin and type. */
  void addExpectedCounts(double[][] counts) {
    for (int bin = 0; bin < expected.length; bin++) {
      ArrayMath.addTo(expected[bin], counts[bin]);
    }
  }

  private int countBoundaries(double start, double gap) {
    return (int)
        Math.min(
            getUnwrappedBin(start + gap) - getUnwrappedBin(start),
            (long) MAX_RESOLVED_WINDOWS * observed.length);
  }

  /** The waits before {@code gap} at which {@link #add} reads the cumulative hazards of a step. */
  double[] listBoundaryWaits(double start, double gap) {
    long first = getUnwrappedBin(start);
    double[] waits = new double[countBoundaries(start, gap)];
    int binCount = 0;
    for (int index = 0; index < waits.length; index++) {
      waits[binCount] = getWaitUntilEnd(first + index, start, gap);
      binCount += waits[binCount] > 0 ? 1 : 0;
    }
    return binCount == waits.length ? waits : Arrays.copyOf(waits, binCount);
  }

  private double getWaitUntilEnd(long bin, double start, double gap) {
    return Math.min((double) (bin + 1) * width - start, gap);
  }

  void add(BinnedRates other) {
    ArrayMath.addTo(observedDurations, other.observedDurations);
    for (int phase = 0; phase < observedDurations.length; phase++) {
      ArrayMath.addTo(observed[phase], other.observed[phase]);
      ArrayMath.addTo(expected[phase], other.expected[phase]);
    }
  }

  List<Phase> summarize(IntFunction<String> boundaryName, List<Double> countScales) {
    return IntStream.range(0, observedDurations.length)
        .mapToObj(phase ->
            new Phase(
                boundaryName.apply(phase),
                boundaryName.apply(phase + 1),
                observedDurations[phase],
                Arrays.stream(observed[phase]).boxed().toList(),
                IntStream.range(0, countScales.size())
                    .mapToObj(type -> countScales.get(type) * expected[phase][type])
                    .toList()))
        .toList();
  }

  /** With history, bins continue through the other windows. Else the last one has no end. */
  private long getUnwrappedBin(double time) {
    long bin = (long) Math.floor(time / width);
    return wraps ? bin : Math.min(bin, observed.length - 1);
  }
}
