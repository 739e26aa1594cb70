package tempograph.series.var;

import static tempograph.math.VectorMath.addScaled;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.series.Limits;

/** Iterates over the responses to several shocks, one horizon step at a time, in bounded memory. */
public final class ImpulseResponseIterator {
  private final IntegratedNetwork network;
  private final Coefficients coefficients;
  private final int seriesCount;
  private final double[][] shocks;

  /** The latest stationary responses, newest first: by step and series, and then by shock. */
  private double[][] history = new double[0][];

  /** The latest responses of the common factor, newest first, by shock. */
  private final List<double[]> factorHistory = new ArrayList<>();

  /** The latest levels, newest first, by target and shock. */
  private final List<double[][]> levelHistory = new ArrayList<>();

  /**
   * Starts before the row of the shocks.
   *
   * @param shocks by target and shock: the impact response
   */
  public ImpulseResponseIterator(IntegratedNetwork network, double[][] shocks) {
    this(network, network.model().toCoefficients(), shocks);
  }

  /** Uses {@code coefficients} in place of the network's expected ones. */
  public ImpulseResponseIterator(
      IntegratedNetwork network, Coefficients coefficients, double[][] shocks) {
    this.network = network;
    this.coefficients = coefficients;
    this.shocks = shocks;
    seriesCount = shocks.length;
  }

  /** Returns the levels of the next step, by target and shock. */
  public double[][] next() {
    double[][] stationary = history.length == 0 ? shocks : computeLaggedEffects();
    double[][] previousHistory = history;
    int maxHistoryRows = Math.max(1, network.model().getLagCount()) * seriesCount;
    history =
        Arrays.copyOf(stationary, Math.min(maxHistoryRows, seriesCount + previousHistory.length));
    System.arraycopy(previousHistory, 0, history, seriesCount, history.length - seriesCount);
    var factor = new double[shocks[0].length];
    for (int source = 0; source < network.factorWeights().length; source++) {
      addScaled(network.factorWeights()[source], stationary[source], factor);
    }
    prepend(factorHistory, factor, network.factorLagCount());
    var levels = new double[seriesCount][];
    Arrays.setAll(levels, this::integrate);
    prepend(levelHistory, levels, Limits.DIFFERENCES);
    return levels;
  }

  /** Returns the last step's responses of {@code target} after its differences, by shock. */
  double[] getDifferenced(int target) {
    if (network.forms().get(target).correction() == null || levelHistory.size() < 2) {
      return history[target];
    }
    double[] differences = levelHistory.getFirst()[target].clone();
    addScaled(-1, levelHistory.get(1)[target], differences);
    return differences;
  }

  private static <T> void prepend(List<T> list, T value, int maxSize) {
    list.addFirst(value);
    if (list.size() > maxSize) {
      list.removeLast();
    }
  }

  private double[] integrate(int target) {
    StationaryForm form = network.forms().get(target);
    double[] levels = history[target].clone();
    for (int lag = 1; lag <= Math.min(form.differenceOrder(), levelHistory.size()); lag++) {
      addScaled(form.getOwnWeight(lag), levelHistory.get(lag - 1)[target], levels);
    }
    StationaryForm.ErrorCorrection correction = form.correction();
    if (correction != null && !levelHistory.isEmpty()) {
      addScaled(correction.sourceWeight(), levelHistory.getFirst()[correction.source()], levels);
    }
    return levels;
  }

  private double[][] computeLaggedEffects() {
    var stationary = new double[seriesCount][shocks[0].length];
    for (int target = 0; target < seriesCount; target++) {
      coefficients.lagged().addTo(target, history, 0, stationary[target]);
      double[] terms = coefficients.terms()[target];
      for (int lag = 0; lag < factorHistory.size(); lag++) {
        addScaled(
            terms[terms.length - network.factorLagCount() + lag],
            factorHistory.get(lag),
            stationary[target]);
      }
    }
    return stationary;
  }
}
