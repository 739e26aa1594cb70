package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;
import tempograph.series.transform.PowerTransform;

/** The members' weights before validation: first the network's, then by {@link MemberSpec}. */
final class PriorWeights {
  /** Relative to 1 for any other member. */
  private static final double NETWORK_WEIGHT = 0.3, MAX_REVERSION_WEIGHT = 2;

  private final double stationaryFraction;

  /** Whether the network is VB-NAR on the table's own values. */
  private final boolean isPlain;

  PriorWeights(Member networkMember) {
    var network = (NetworkDynamics) networkMember.dynamics();
    double[] slopes = networkMember.adjustment().slopes();
    long stationaryCount =
        IntStream.range(0, slopes.length)
            .filter(
                series -> network.forms().get(series).differenceOrder() == 0 && slopes[series] == 0)
            .count();
    stationaryFraction = (double) stationaryCount / slopes.length;
    isPlain =
        stationaryCount == slopes.length
            && network.getFactorLagCount() == 0
            && networkMember.adjustment().transforms().stream()
                .allMatch(PowerTransform.IDENTITY::equals);
  }

  /** The mean-reverting members gain weight with the fraction of series that are stationary. */
  double[] computeDefault(boolean includesNetwork) {
    double reversionWeight = Math.pow(MAX_REVERSION_WEIGHT, 2 * stationaryFraction - 1);
    double[] logWeights =
        DoubleStream.concat(
                DoubleStream.of(includesNetwork ? NETWORK_WEIGHT : 0),
                Arrays.stream(MemberSpec.values())
                    .mapToDouble(
                        spec -> spec.has(MemberSpec.Option.MEAN_REVERSION) ? reversionWeight : 1))
            .map(Math::log)
            .toArray();
    ArrayMath.applySoftmax(logWeights);
    return logWeights;
  }

  /**
   * For a table that follows a sparse autoregression, whose long lags the other members lack. The
   * network gets half of the weight, or all of it if it is plain.
   */
  double[] computeFavoringNetwork() {
    double[] weights = computeDefault(false);
    Arrays.setAll(weights, member -> isPlain ? 0 : weights[member] / 2);
    weights[0] = isPlain ? 1 : 0.5;
    return weights;
  }
}
