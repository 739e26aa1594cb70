package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;
import tempograph.math.VectorMath;

/**
 * Runs the recursion of {@link RidgeDynamics}. The series is the innermost array index, so loops
 * vectorize over it, and lags without a weight are skipped.
 */
final class RidgePathExtender implements Dynamics.PathExtender {
  /** The nonzero weights of one source feature, and their rows relative to the predicted row. */
  @SuppressWarnings("ArrayRecordComponent")
  private record SourceFeature(double[] weights, int[] rowOffsets) {
    static SourceFeature compress(double[] basis) {
      int[] indices = IntStream.range(0, basis.length).filter(index -> basis[index] != 0).toArray();
      return new SourceFeature(
          Arrays.stream(indices).mapToDouble(index -> basis[index]).toArray(),
          Arrays.stream(indices).map(index -> index - basis.length).toArray());
    }
  }

  private final int historyLength;
  private final double[] intercepts;

  /** The rows of the history in which any series has a weight, and those weights by series. */
  private final int[] ownRows;

  private final double[][] ownWeights;
  private final RidgeDynamics.CrossEffect[] crossEffects;
  private final SourceFeature[] sourceFeatures;

  /** By source feature and series, for the current step. */
  private final double[][] featureValues;

  RidgePathExtender(RidgeDynamics dynamics) {
    historyLength = dynamics.getHistoryLength();
    intercepts = dynamics.intercepts();
    double[][] weights = ArrayMath.transpose(dynamics.ownWeights());
    ownRows =
        IntStream.range(0, historyLength)
            .filter(row -> VectorMath.dot(weights[row], weights[row]) != 0)
            .toArray();
    ownWeights = Arrays.stream(ownRows).mapToObj(row -> weights[row]).toArray(double[][]::new);
    crossEffects = dynamics.crossEffects().toArray(RidgeDynamics.CrossEffect[]::new);
    sourceFeatures =
        Arrays.stream(dynamics.sourceBasis())
            .filter(_ -> crossEffects.length > 0)
            .map(SourceFeature::compress)
            .toArray(SourceFeature[]::new);
    featureValues = new double[sourceFeatures.length][intercepts.length];
  }

  @Override
  public void extend(double[][] window, double[][] exogenous, int origin) {
    for (int row = historyLength; row < window.length; row++) {
      double[] next = intercepts.clone();
      VectorMath.addRowProducts(ownWeights, ownRows, window, row - historyLength, next);
      addCrossEffects(window, row, next);
      ArrayMath.addTo(next, window[row - 1]);
      window[row] = next;
    }
  }

  private void addCrossEffects(double[][] window, int row, double[] differences) {
    for (int index = 0; index < sourceFeatures.length; index++) {
      SourceFeature feature = sourceFeatures[index];
      Arrays.fill(featureValues[index], 0);
      VectorMath.addRows(
          feature.weights,
          feature.rowOffsets,
          feature.weights.length,
          window,
          row,
          featureValues[index]);
    }
    for (RidgeDynamics.CrossEffect effect : crossEffects) {
      differences[effect.target()] +=
          effect.weight() * featureValues[effect.feature()][effect.source()];
    }
  }
}
