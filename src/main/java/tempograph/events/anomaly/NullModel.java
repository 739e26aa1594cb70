package tempograph.events.anomaly;

import java.nio.DoubleBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * The distribution of a channel's count in a span without an anomaly.
 *
 * @param levelVariance of a stream's level, which is its rate over the model's mean rate
 */
record NullModel(Dispersion dispersion, List<GapTail> gapTails, double levelVariance) {
  /** A level is uncertain by at least 10 %, as real rates drift. */
  static final double MIN_LEVEL_VARIANCE = 0.01;

  static final NullModel POISSON = estimate(List.of(), 1).widenLevelVariance(MIN_LEVEL_VARIANCE);

  static final int ARRAY_LENGTH = 1 + GapTail.ARRAY_LENGTH + Dispersion.ARRAY_LENGTH;

  /** The floor of an expected count, so that a few rows with one timestamp are not a burst. */
  private static final double MIN_EXPECTED_COUNT = 0.01;

  /** The count of an exactly periodic stream varies up to this much with the span's phase. */
  private static final double MIN_COUNT_VARIANCE = 0.25;

  private static final double LOG_2 = Math.log(2);

  /** The gamma posterior of a stream's level. */
  record Level(double mean, double shape) {}

  static NullModel estimate(List<CountStream> streams, double minFanoFactor) {
    Dispersion dispersion = Dispersion.estimate(streams, minFanoFactor);
    double excessVariance = 0;
    double weight = 0;
    for (CountStream stream : streams) {
      double exposure = stream.getExposure();
      double residual = stream.getEventCount() - exposure;
      excessVariance += residual * residual - dispersion.getFanoFactor(exposure) * exposure;
      weight += exposure * exposure;
    }
    return new NullModel(
        dispersion,
        List.of(GapTail.estimate(streams)),
        excessVariance > 0 && weight > 0 ? excessVariance / weight : 0);
  }

  /** For a result of {@link #estimate}, which has one gap tail. */
  double[] toArray() {
    DoubleBuffer values = DoubleBuffer.allocate(ARRAY_LENGTH);
    dispersion.write(values);
    gapTails.getFirst().write(values);
    return values.put(levelVariance).array();
  }

  static NullModel read(DoubleBuffer values) {
    return new NullModel(Dispersion.read(values), List.of(GapTail.read(values)), values.get());
  }

  /** The wider of the two in each respect. */
  NullModel widenTo(NullModel other) {
    return new NullModel(
        dispersion.widenTo(other.dispersion),
        Stream.concat(gapTails.stream(), other.gapTails.stream()).toList(),
        Math.max(levelVariance, other.levelVariance));
  }

  NullModel widenLevelVariance(double minLevelVariance) {
    return new NullModel(dispersion, gapTails, Math.max(levelVariance, minLevelVariance));
  }

  /** The level of a stream that has had {@code eventCount} events in {@code exposure}. */
  Level estimateLevel(double eventCount, double exposure) {
    double fanoFactor = getFanoFactor(exposure, eventCount);
    double shape = 1 / levelVariance + eventCount / fanoFactor;
    return new Level(shape / (1 / levelVariance + exposure / fanoFactor), shape);
  }

  /** Minus the log of the probability of {@code count} or more; 0 if below {@code minScore}. */
  double scoreBurst(int count, double exposure, Level level, double minScore) {
    double mean = Math.max(exposure * level.mean, MIN_EXPECTED_COUNT);
    double excess = count - mean;
    // Two upper bounds on the score spare most spans the logarithms; the second suits a small mean.
    if (excess <= 0
        || excess * excess < 2 * minScore * mean
        || count * (Math.getExponent(count / mean) + 1) * LOG_2 - excess < minScore) {
      return 0;
    }
    return CountTails.scoreClustered(
        count, mean, 1 / getMeanVariance(exposure, level), dispersion.getBranchingRatio(exposure));
  }

  /** The relative variance of a span's mean: that of the stream's level, and of slow changes. */
  private double getMeanVariance(double exposure, Level level) {
    return 1 / level.shape + dispersion.getRateVariance(exposure);
  }

  /**
   * An upper limit on a burst's score: that of the level which would explain it. Levels are often
   * log-normal, whose upper tail is heavier than the gamma distribution's.
   */
  double limitBurstScore(int count, double exposure, Level level) {
    double logRatio = Math.log(count / Math.max(exposure * level.mean, MIN_EXPECTED_COUNT));
    return logRatio * logRatio / (2 * Math.log1p(getMeanVariance(exposure, level)));
  }

  /** Minus the log of the probability of {@code count} or fewer; 0 if below {@code minScore}. */
  double scoreSilence(int count, double exposure, Level level, double minScore) {
    double mean = exposure * level.mean;
    double deficit = mean - count;
    if (deficit <= 0) {
      return 0;
    }
    double fanoFactor = getFanoFactor(exposure, mean);
    if (deficit * deficit < minScore * mean * Math.min(fanoFactor, 1)) {
      return 0;
    }
    return CountTails.scoreDeficit(count, mean, level.shape, fanoFactor);
  }

  /** An upper limit on a silence's score: that of the one long gap which would explain it. */
  double limitSilenceScore(int count, double exposure, Level level) {
    return gapTails.stream()
        .mapToDouble(tail -> tail.computeScore(exposure * level.mean - count, count + 1))
        .reduce(Double.POSITIVE_INFINITY, Math::min);
  }

  private double getFanoFactor(double exposure, double mean) {
    return Math.max(dispersion.getFanoFactor(exposure), Math.min(1, MIN_COUNT_VARIANCE / mean));
  }
}
