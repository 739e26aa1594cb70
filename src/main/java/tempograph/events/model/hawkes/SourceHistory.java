package tempograph.events.model.hawkes;

import java.util.Arrays;

/**
 * The earlier events of one sequence that a kernel applies to. Events with delays in one bin are
 * handled together, so no query costs more than the number of bins times a logarithm.
 */
final class SourceHistory {
  /** A decay's excitation is taken as 0 after this multiple of its time scale. */
  static final double MAX_DECAY_EXPONENT = 50;

  private final TimeBasis basis;
  private double[] times = new double[2];

  /** The sum of the times up to each event, from the first event's time. */
  private double[] timeSums = new double[2];

  private int[] indices = new int[2];
  private int count;

  /** By decay: how many events it has absorbed, and its excitation at the last of those. */
  private final int[] absorbedCounts;

  private final double[] excitations;

  SourceHistory(TimeBasis basis) {
    this.basis = basis;
    absorbedCounts = new int[basis.decays().length];
    excitations = new double[basis.decays().length];
  }

  /** {@code index} identifies the event in its sequence. */
  void addEvent(double time, int index) {
    if (count == times.length) {
      times = Arrays.copyOf(times, 2 * count);
      timeSums = Arrays.copyOf(timeSums, 2 * count);
      indices = Arrays.copyOf(indices, 2 * count);
    }
    times[count] = time;
    timeSums[count] = count == 0 ? 0 : timeSums[count - 1] + (time - times[0]);
    indices[count++] = index;
  }

  static double computeDecayFactor(double exponent) {
    return exponent < MAX_DECAY_EXPONENT ? Math.exp(-exponent) : 0;
  }

  double getLastTime() {
    return times[count - 1];
  }

  /** The rate at {@code time} that {@code decay} gives with a weight of 1. */
  double computeDecayRate(int decay, double time) {
    double rate = basis.decays()[decay];
    for (int event = absorbedCounts[decay]; event < count; event++) {
      double gap = event == 0 ? 0 : times[event] - times[event - 1];
      excitations[decay] = excitations[decay] * computeDecayFactor(rate * gap) + 1;
    }
    absorbedCounts[decay] = count;
    return rate * excitations[decay] * computeDecayFactor(rate * (time - getLastTime()));
  }

  /** The rate at {@code time} that the bins of {@code offspring} give. */
  double computeBinRate(DelayProfile offspring, double time) {
    return sumOverRuns(
        offspring, time, (bin, _, _) -> offspring.getBinWeight(bin) / basis.getBinWidth(bin));
  }

  /** The expected offspring after {@code time} that the bins of {@code offspring} give. */
  double computePendingBinOffspring(DelayProfile offspring, double time) {
    // The integral is linear within a bin, so the mean delay stands for all.
    return sumOverRuns(
        offspring,
        time,
        (bin, last, end) ->
            offspring.sumBinWeights()
                - offspring.integrateBins(basis, bin, time - computeMeanTime(last, end)));
  }

  /** A mean over the events from {@code last} down to before {@code end}, in one {@code bin}. */
  private interface RunMean {
    double computeMean(int bin, int last, int end);
  }

  /** Sums over the events whose delays are within the bins of {@code offspring}. */
  private double sumOverRuns(DelayProfile offspring, double time, RunMean mean) {
    double sum = 0;
    for (int event = count - 1, end; event >= 0; event = end) {
      int bin = basis.findBin(time - times[event]);
      if (bin >= offspring.getEndBin()) {
        break;
      }
      end = findRunEnd(offspring, event, bin, time);
      sum += (event - end) * mean.computeMean(bin, event, end);
    }
    return sum;
  }

  private double computeMeanTime(int last, int end) {
    return last - end == 1
        ? times[last]
        : times[0] + (timeSums[last] - (end < 0 ? 0 : timeSums[end])) / (last - end);
  }

  /** An earlier event, by its index in the sequence, and the rate that it adds. */
  record Parent(int index, double rate) {}

  /** Of events that add equal rates, the latest. */
  Parent findLikeliestParent(DelayProfile offspring, double time) {
    var best = new Parent(indices[count - 1], 0);
    for (int event = count - 1; event >= 0; ) {
      double rate = offspring.computeRate(basis, time - times[event]);
      best = rate > best.rate ? new Parent(indices[event], rate) : best;
      int bin = basis.findBin(time - times[event]);
      event = bin < offspring.getEndBin() ? findRunEnd(offspring, event, bin, time) : -1;
    }
    return best;
  }

  /** All bins before the first one of {@code offspring} form one run. */
  private int findRunEnd(DelayProfile offspring, int event, int bin, double time) {
    double maxDelay = basis.getBinStart(Math.max(bin + 1, offspring.firstBin()));
    return SourceEvents.findRunEnd(times, event, -1, time, maxDelay);
  }
}
