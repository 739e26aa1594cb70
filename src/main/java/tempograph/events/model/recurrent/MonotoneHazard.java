package tempograph.events.model.recurrent;

import static tempograph.math.LogSpaceMath.computeSigmoid;

import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import tempograph.compute.kernel.SoftplusHazard;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.events.model.Hazards;

/** FullyNN's hazard after one step, on the host in double precision. It is not thread-safe. */
final class MonotoneHazard implements Hazards {
  /** The network's weights, as their absolute values, and its biases. */
  static final class Weights {
    private final double[] wait;

    /** A row per input, so that the inner loop is vectorized. */
    private final double[][] hidden;

    private final double[] hiddenBias;
    private final double[] output;
    private final double outputBias;
    private final double skip;

    Weights(Function<String, float[]> parameters) {
      Function<String, double[]> readMagnitudes =
          layer ->
              Arrays.stream(toDoubles(parameters.apply(layer + ".weight")))
                  .map(Math::abs)
                  .toArray();
      wait = readMagnitudes.apply(FullyNn.WAIT_LAYER);
      double[] byOutput = readMagnitudes.apply(FullyNn.HIDDEN_LAYER);
      hidden = new double[wait.length][wait.length];
      for (int index = 0; index < byOutput.length; index++) {
        hidden[index % wait.length][index / wait.length] = byOutput[index];
      }
      hiddenBias = toDoubles(parameters.apply(FullyNn.HIDDEN_LAYER + ".bias"));
      output = readMagnitudes.apply(FullyNn.OUTPUT_LAYER);
      outputBias = parameters.apply(FullyNn.OUTPUT_LAYER + ".bias")[0];
      skip = readMagnitudes.apply(FullyNn.SKIP_LAYER)[0];
    }

    private static double[] toDoubles(float[] values) {
      return IntStream.range(0, values.length).mapToDouble(index -> values[index]).toArray();
    }
  }

  private final Weights weights;
  private final DatasetConstants constants;
  private final float[] stateTerms;

  /**
   * The latest wait, with the network's output there and its derivative by the standardised log
   * wait.
   */
  private double cachedWait = Double.NaN;

  private double output;
  private double derivative;

  MonotoneHazard(Weights weights, DatasetConstants constants, float[] stateTerms) {
    this.weights = weights;
    this.constants = constants;
    this.stateTerms = stateTerms;
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    evaluateNetwork(wait);
    byType[0] = SoftplusHazard.computeSoftplus(output);
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    evaluateNetwork(wait);
    byType[0] =
        Math.log(derivative)
            - SoftplusHazard.computeSoftplus(-output)
            - Math.log(wait * constants.logStd());
  }

  private void evaluateNetwork(double wait) {
    if (wait == cachedWait) {
      return;
    }
    cachedWait = wait;
    double logWait = constants.standardise(wait);
    double[] sums = weights.hiddenBias.clone();
    double[] sumDerivatives = new double[sums.length];
    for (int input = 0; input < sums.length; input++) {
      double value = computeTanh(stateTerms[input] + weights.wait[input] * logWait);
      double valueDerivative = (1 - value * value) * weights.wait[input];
      double[] row = weights.hidden[input];
      for (int unit = 0; unit < sums.length; unit++) {
        sums[unit] += row[unit] * value;
        sumDerivatives[unit] += row[unit] * valueDerivative;
      }
    }
    output = weights.outputBias + weights.skip * logWait;
    derivative = weights.skip;
    for (int unit = 0; unit < sums.length; unit++) {
      double value = computeTanh(sums[unit]);
      output += weights.output[unit] * value;
      derivative += weights.output[unit] * (1 - value * value) * sumDerivatives[unit];
    }
  }

  private static double computeTanh(double argument) {
    return 2 * computeSigmoid(2 * argument) - 1;
  }
}
