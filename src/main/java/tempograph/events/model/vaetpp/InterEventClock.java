package tempograph.events.model.vaetpp;

import org.jspecify.annotations.Nullable;
import tempograph.events.model.neural.LogNormalMixture;

/** The time since one event, with the mixture that each receiver had then. */
final class InterEventClock {
  final double start;
  private final float[] distributions;
  private final int componentCount;

  /** Decoded lazily, because most clocks have a negligible weight for most receivers. */
  private final @Nullable LogNormalMixture[] mixtures;

  InterEventClock(double start, float[] distributions, int componentCount) {
    this.start = start;
    this.distributions = distributions;
    this.componentCount = componentCount;
    mixtures = new LogNormalMixture[distributions.length / (3 * componentCount)];
  }

  LogNormalMixture getMixture(int receiver) {
    LogNormalMixture mixture = mixtures[receiver];
    if (mixture == null) {
      mixture = new LogNormalMixture(distributions, 3 * componentCount * receiver, componentCount);
      mixtures[receiver] = mixture;
    }
    return mixture;
  }
}
