package tempograph.series.ensemble;

import static tempograph.math.VectorMath.addScaled;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import tempograph.math.ArrayMath;

/**
 * Predicts each series' next difference from its own levels, and from a few linear features of
 * other series. All weights on levels are oldest first.
 *
 * @param ownWeights by series and row of the history
 * @param sourceBasis by feature: the weights on a source's latest levels
 */
@SuppressWarnings("ArrayRecordComponent")
public record RidgeDynamics(
    double[][] ownWeights,
    double[] intercepts,
    double[][] sourceBasis,
    List<CrossEffect> crossEffects)
    implements Dynamics {
  /** The weight of one feature of {@code source} in the next difference of {@code target}. */
  public record CrossEffect(int feature, int source, int target, double weight) {}

  private static final int MIN_STABILITY_STEPS = 150;
  private static final int MAX_DAMPING_ROUNDS = 12;
  private static final double DAMPING_FACTOR = 0.85;

  /** A series is unstable if a difference after unit shocks exceeds this, late in the path. */
  private static final double MAX_STABLE_RESPONSE = 2;

  public RidgeDynamics {
    for (CrossEffect effect : crossEffects) {
      if (Math.min(effect.feature, Math.min(effect.source, effect.target)) < 0
          || effect.feature >= sourceBasis.length
          || Math.max(effect.source, effect.target) >= ownWeights.length
          || sourceBasis[effect.feature].length > ownWeights[0].length) {
        throw new IllegalArgumentException("a cross effect's index is out of range");
      }
    }
  }

  @Override
  public int getHistoryLength() {
    return ownWeights[0].length;
  }

  @Override
  public PathExtender createExtender() {
    return new RidgePathExtender(this);
  }

  /** Shrinks each series whose response to shocks grows toward a random walk, until none does. */
  RidgeDynamics stabilize() {
    int length = getHistoryLength();
    int stepCount = Math.max(MIN_STABILITY_STEPS, length);
    RidgeDynamics dynamics = this;
    for (int round = 0; round < MAX_DAMPING_ROUNDS; round++) {
      var shock = new double[ownWeights.length];
      Arrays.fill(shock, 1);
      double[][] window = createShockWindow(shock, stepCount);
      new RidgeDynamics(
              dynamics.ownWeights, new double[shock.length], sourceBasis, dynamics.crossEffects)
          .createExtender()
          .extend(window, new double[0][], 0);
      double[] factors = computeDampingFactors(window, stepCount / 2);
      if (Arrays.stream(factors).allMatch(factor -> factor == 1)) {
        break;
      }
      dynamics = dynamics.scaleTargets(factors);
    }
    return dynamics;
  }

  /** Returns 1 for each series that is stable over the last {@code stepCount} rows. */
  private static double[] computeDampingFactors(double[][] window, int stepCount) {
    var factors = new double[window[0].length];
    Arrays.fill(factors, 1);
    for (int row = window.length - stepCount; row < window.length; row++) {
      for (int series = 0; series < factors.length; series++) {
        if (!(Math.abs(window[row][series] - window[row - 1][series]) <= MAX_STABLE_RESPONSE)) {
          factors[series] = DAMPING_FACTOR;
        }
      }
    }
    return factors;
  }

  private RidgeDynamics scaleTargets(double[] factors) {
    var weights = new double[factors.length][getHistoryLength()];
    var scaledIntercepts = new double[factors.length];
    for (int series = 0; series < factors.length; series++) {
      addScaled(factors[series], ownWeights[series], weights[series]);
      scaledIntercepts[series] = factors[series] * intercepts[series];
    }
    return new RidgeDynamics(
        weights, scaledIntercepts, sourceBasis, scaleEffects(effect -> factors[effect.target]));
  }

  private List<CrossEffect> scaleEffects(ToDoubleFunction<CrossEffect> factor) {
    return crossEffects.stream()
        .map(effect ->
            new CrossEffect(
                effect.feature,
                effect.source,
                effect.target,
                effect.weight * factor.applyAsDouble(effect)))
        .toList();
  }

  /** Converts dynamics of {@code (level - center) / scale} to those of the levels. */
  RidgeDynamics undoStandardization(double[] centers, double[] scales) {
    var shifted = new double[centers.length];
    Arrays.setAll(
        shifted,
        series ->
            intercepts[series] * scales[series]
                - centers[series] * ArrayMath.sum(ownWeights[series]));
    // The weights of a source feature sum to zero, so its center has no effect.
    return new RidgeDynamics(
        ownWeights,
        shifted,
        sourceBasis,
        scaleEffects(effect -> scales[effect.target] / scales[effect.source]));
  }
}
