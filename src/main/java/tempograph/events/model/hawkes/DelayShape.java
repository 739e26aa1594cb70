package tempograph.events.model.hawkes;

import org.jspecify.annotations.Nullable;
import tempograph.math.VectorMath;

/**
 * A delay distribution, with its projection on the delay bins. The bins are narrow enough to
 * represent an exponential decay.
 *
 * @param profile has weights that sum to 1
 * @param firstBin no earlier bin has a probability
 * @param endBin no bin from this one on has a probability
 * @param peak if not null, the estimator uses it in place of the projection
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never modified.
record DelayShape(
    DelayProfile profile,
    double[] probabilities,
    float[] densities,
    int firstBin,
    int endBin,
    @Nullable ExactPeak peak) {
  /** A decay is truncated at this multiple of its time scale, which keeps its column sparse. */
  private static final double MAX_DECAY_EXPONENT = 10;

  /** The distribution that is proportional to {@code offspring}. */
  static DelayShape of(TimeBasis basis, DelayProfile offspring) {
    DelayProfile profile =
        DelayProfile.combine(
            basis, new DelayProfile[] {offspring}, new double[] {1 / offspring.sumWeights()});
    var probabilities = new double[basis.getBinCount()];
    var densities = new float[probabilities.length];
    int firstBin = 0;
    int endBin = 0;
    for (int bin = 0; bin < probabilities.length; bin++) {
      probabilities[bin] = profile.getBinWeight(bin);
      for (int decay = 0; decay < basis.decays().length; decay++) {
        double rate = basis.decays()[decay];
        double exponent = rate * basis.getBinStart(bin);
        if (profile.decayWeights()[decay] > 0 && exponent < MAX_DECAY_EXPONENT) {
          probabilities[bin] -=
              profile.decayWeights()[decay]
                  * Math.exp(-exponent)
                  * Math.expm1(-rate * basis.getBinWidth(bin));
        }
      }
      densities[bin] = (float) (probabilities[bin] / basis.getBinWidth(bin));
      firstBin = endBin == 0 ? bin : firstBin;
      endBin = probabilities[bin] > 0 ? bin + 1 : endBin;
    }
    return new DelayShape(profile, probabilities, densities, firstBin, endBin, null);
  }

  DelayShape withPeak(ExactPeak exactPeak) {
    return new DelayShape(profile, probabilities, densities, firstBin, endBin, exactPeak);
  }

  boolean isSlow(TimeBasis basis) {
    return profile.removeSlowDecays(basis).sumWeights() == 0;
  }

  /** The expected offspring at weight 1, given the result of {@link BinExposures}. */
  double computeExposure(double[] binExposures) {
    return VectorMath.dot(probabilities, 0, binExposures, 0, endBin);
  }
}
