package tempograph.events.model.hawkes;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;
import tempograph.math.VectorMath;

/**
 * The expected offspring of one event by delay, as weights on the densities of a {@link TimeBasis}.
 *
 * @param cumulativeBinWeights the sum of the bins' weights up to each bin from {@code firstBin} on
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never modified.
record DelayProfile(double[] decayWeights, int firstBin, double[] cumulativeBinWeights) {
  /** {@code binWeights} starts at bin 0. */
  static DelayProfile of(double[] decayWeights, double[] binWeights) {
    int first = 0;
    int end = binWeights.length;
    while (end > 0 && binWeights[end - 1] == 0) {
      end--;
    }
    while (first < end && binWeights[first] == 0) {
      first++;
    }
    return new DelayProfile(
        decayWeights,
        first,
        ArrayMath.computePrefixSums(Arrays.copyOfRange(binWeights, first, end)));
  }

  /** The sum of {@code profiles}, each times its entry in {@code scales}. */
  static DelayProfile combine(TimeBasis basis, DelayProfile[] profiles, double[] scales) {
    var decayWeights = new double[basis.decays().length];
    var binWeights = new double[basis.getBinCount()];
    for (int index = 0; index < profiles.length; index++) {
      DelayProfile profile = profiles[index];
      VectorMath.addScaled(scales[index], profile.decayWeights, decayWeights);
      for (int bin = profile.firstBin; bin < profile.getEndBin(); bin++) {
        binWeights[bin] += scales[index] * profile.getBinWeight(bin);
      }
    }
    return of(decayWeights, binWeights);
  }

  int getEndBin() {
    return firstBin + cumulativeBinWeights.length;
  }

  boolean hasBins() {
    return cumulativeBinWeights.length > 0;
  }

  double getBinWeight(int bin) {
    return sumBinWeightsBefore(bin + 1) - sumBinWeightsBefore(bin);
  }

  double sumBinWeightsBefore(int bin) {
    int count = Math.min(bin - firstBin, cumulativeBinWeights.length);
    return count <= 0 ? 0 : cumulativeBinWeights[count - 1];
  }

  double sumBinWeights() {
    return sumBinWeightsBefore(getEndBin());
  }

  double sumWeights() {
    return ArrayMath.sum(decayWeights) + sumBinWeights();
  }

  /** The part that counts as an edge. */
  DelayProfile removeSlowDecays(TimeBasis basis) {
    return new DelayProfile(
        IntStream.range(0, decayWeights.length)
            .mapToDouble(decay -> basis.isSlow(decay) ? 0 : decayWeights[decay])
            .toArray(),
        firstBin,
        cumulativeBinWeights);
  }

  double computeRate(TimeBasis basis, double delay) {
    int bin = basis.findBin(delay);
    double rate = getBinWeight(bin) / basis.getBinWidth(bin);
    for (int decay = 0; decay < decayWeights.length; decay++) {
      if (decayWeights[decay] > 0) {
        double decayRate = basis.decays()[decay];
        rate += decayWeights[decay] * decayRate * Math.exp(-decayRate * delay);
      }
    }
    return rate;
  }

  /** The expected offspring within {@code delay}. */
  double integrateRate(TimeBasis basis, double delay) {
    int bin = basis.findBin(delay);
    double sum = bin < getEndBin() ? integrateBins(basis, bin, delay) : sumBinWeights();
    for (int decay = 0; decay < decayWeights.length; decay++) {
      if (decayWeights[decay] > 0) {
        sum -= decayWeights[decay] * Math.expm1(-basis.decays()[decay] * delay);
      }
    }
    return sum;
  }

  /** The bins' part of {@link #integrateRate}, for a {@code delay} in {@code bin}. */
  double integrateBins(TimeBasis basis, int bin, double delay) {
    return sumBinWeightsBefore(bin)
        + getBinWeight(bin) * (delay - basis.getBinStart(bin)) / basis.getBinWidth(bin);
  }

  double sampleDelay(TimeBasis basis, RandomGenerator random) {
    double remainder = random.nextDouble() * sumWeights();
    if (remainder < sumBinWeights()) {
      int bin = firstBin + ArrayMath.findFirstAbove(cumulativeBinWeights, remainder);
      return basis.getBinStart(bin) + random.nextDouble() * basis.getBinWidth(bin);
    }
    remainder -= sumBinWeights();
    int decay = 0;
    while (decay + 1 < decayWeights.length && (remainder -= decayWeights[decay]) >= 0) {
      decay++;
    }
    return random.nextExponential() / basis.decays()[decay];
  }
}
