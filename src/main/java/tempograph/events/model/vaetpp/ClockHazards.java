package tempograph.events.model.vaetpp;

import java.util.Arrays;
import java.util.stream.IntStream;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.inference.InferenceKernels;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.DecoderOutputs;
import tempograph.events.model.neural.HazardTracker;
import tempograph.events.model.neural.LogNormalMixture;
import tempograph.math.LogSpaceMath;

/**
 * VAETPP's hazards at any wait, on the host and in double precision, for the quantiles of a
 * prediction. Work that is done for every event uses {@link InferenceKernels}.
 */
final class ClockHazards implements HazardTracker {
  /** A smaller clock weight affects a rate only if rate * wait is below LOG_SPACE_THRESHOLD. */
  private static final double NEGLIGIBLE_WEIGHT = 1e-14;

  private static final double LOG_SPACE_THRESHOLD = 3e-7;

  private final Architecture architecture;
  private final DatasetConstants constants;

  /**
   * Newest first, each with its sender. Types without an event share the clock of the window's
   * start.
   */
  private final InterEventClock[] clocks;

  private final int[] senders;
  private final double[] clockWeights;

  /** Each clock's standardised log age after {@code cachedWait}, or NaN until it is needed. */
  private final double[] logAges;

  private double cachedWait = Double.NaN;

  /** By receiver and rank, at the start of the step. NaN until it is needed. */
  private double[] startLogSurvivals = {};

  private float[] graph = {};
  private double now;

  ClockHazards(Architecture architecture) {
    this.architecture = architecture;
    constants = architecture.constants();
    clocks = new InterEventClock[constants.typeCount()];
    senders = IntStream.range(0, constants.typeCount()).toArray();
    clockWeights = new double[constants.typeCount()];
    logAges = new double[constants.typeCount()];
  }

  @Override
  public void advance(
      double time, int eventType, DecoderOutputs outputs, int slot, float[] newGraph) {
    var clock =
        new InterEventClock(time, outputs.getDistributions(slot), architecture.componentCount());
    if (clocks[0] == null) {
      Arrays.fill(clocks, clock);
    } else {
      int rank = 0;
      while (senders[rank] != eventType) {
        rank++;
      }
      System.arraycopy(clocks, 0, clocks, 1, rank);
      System.arraycopy(senders, 0, senders, 1, rank);
      clocks[0] = clock;
      senders[0] = eventType;
    }
    now = time;
    graph = newGraph;
    startLogSurvivals = new double[0];
    cachedWait = Double.NaN;
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    if (startLogSurvivals.length == 0) {
      startLogSurvivals = new double[clocks.length * clocks.length];
      Arrays.fill(startLogSurvivals, Double.NaN);
    }
    for (int receiver = 0; receiver < clocks.length; receiver++) {
      computeClockWeights(receiver);
      byType[receiver] = 0;
      double weight = 0;
      for (int rank = 0; rank < clocks.length; rank++) {
        weight += clockWeights[rank];
        // Types without an event have one clock, which is evaluated once.
        if (rank + 1 == clocks.length || getAge(rank + 1) != getAge(rank)) {
          byType[receiver] +=
              weight < NEGLIGIBLE_WEIGHT ? 0 : weight * integrateClock(receiver, rank, wait);
          weight = 0;
        }
      }
    }
  }

  private double integrateClock(int receiver, int rank, double wait) {
    LogNormalMixture mixture = clocks[rank].getMixture(receiver);
    int index = receiver * clocks.length + rank;
    if (Double.isNaN(startLogSurvivals[index])) {
      startLogSurvivals[index] =
          getAge(rank) == 0 ? 0 : mixture.computeLogSurvival(constants.standardise(getAge(rank)));
    }
    return Math.max(
        startLogSurvivals[index] - mixture.computeLogSurvival(getLogAge(rank, wait)), 0);
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    for (int receiver = 0; receiver < clocks.length; receiver++) {
      byType[receiver] = logRate(receiver, wait);
    }
  }

  @Override
  public double computeLogRate(int type, double wait, double[] scratch) {
    return logRate(type, wait);
  }

  private double logRate(int receiver, double wait) {
    computeClockWeights(receiver);
    double sum = 0;
    for (int rank = 0; rank < clocks.length; rank++) {
      if (clockWeights[rank] >= NEGLIGIBLE_WEIGHT) {
        sum +=
            clockWeights[rank]
                * clocks[rank].getMixture(receiver).computeHazard(getLogAge(rank, wait))
                / (getAge(rank) + wait);
      }
    }
    double rate = sum / constants.logStd();
    return rate * wait > LOG_SPACE_THRESHOLD && Double.isFinite(rate)
        ? Math.log(rate)
        : computeLogRateInLogSpace(receiver, wait);
  }

  private double computeLogRateInLogSpace(int receiver, double wait) {
    double sum = Double.NEGATIVE_INFINITY;
    for (int rank = 0; rank < clocks.length; rank++) {
      sum = LogSpaceMath.logAddExp(sum, computeLogClockTerm(receiver, rank, wait));
    }
    return sum;
  }

  private double computeLogClockTerm(int receiver, int rank, double wait) {
    double age = getAge(rank) + wait;
    return Math.log(
            (clockWeights[rank] + LikelihoodKernels.MIN_CLOCK_WEIGHT) / (age * constants.logStd()))
        + clocks[rank].getMixture(receiver).computeLogHazard(getLogAge(rank, wait));
  }

  /** Computes the receiver's stick-breaking weights over the clocks, newest first. */
  private void computeClockWeights(int receiver) {
    double remainingWeight = 1;
    for (int rank = 0; rank < clocks.length; rank++) {
      int sender = senders[rank];
      double edge =
          sender == receiver
              ? 1
              : architecture.clocks() == Clocks.OWN ? 0 : graph[receiver * clocks.length + sender];
      clockWeights[rank] = remainingWeight * edge;
      remainingWeight *= 1 - edge;
    }
  }

  private double getLogAge(int rank, double wait) {
    if (wait != cachedWait) {
      Arrays.fill(logAges, Double.NaN);
      cachedWait = wait;
    }
    if (Double.isNaN(logAges[rank])) {
      logAges[rank] = constants.standardise(getAge(rank) + wait);
    }
    return logAges[rank];
  }

  private double getAge(int rank) {
    return now - clocks[rank].start;
  }
}
