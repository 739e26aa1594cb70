package tempograph.events.model.hawkes;

import static tempograph.events.model.hawkes.EventCorpus.FOLD_COUNT;
import static tempograph.events.model.hawkes.PhaseProfile.BIN_COUNT;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.math.ArrayMath;

/** Estimates the rate over the window, with as much detail as cross-validation supports. */
final class ProfileEstimator {
  /** In nats. */
  private static final double MIN_VALIDATION_GAIN = 4;

  /** The pseudocounts of a group's ratio to the current profile. */
  private static final double[] PSEUDOCOUNTS = {300, 40, 6, 1};

  /** Replaces each bin's value with the sum over the bins that share its ratio. */
  private interface Pooling {
    double[] poolBins(double[] values);
  }

  /**
   * The hours of a day, the hours of each day of a week, the days of a week, single bins, and
   * moving sums over three and five hours of a day.
   */
  private static final List<Pooling> POOLINGS =
      List.of(
          values -> sumGroups(values, bin -> bin / 7),
          values -> sumGroups(values, bin -> bin % 24),
          values -> sumGroups(values, bin -> bin / 24),
          values -> values,
          values -> sumNeighbors(values, 10),
          values -> sumNeighbors(values, 17));

  private static final int MAX_STAGE_COUNT = 3;

  private record Refinement(double gain, Pooling pooling, double pseudocount) {}

  private final EventCorpus corpus;

  /** The observed time, by fold and bin. */
  private final double[][] durations = new double[FOLD_COUNT][BIN_COUNT];

  private final PhaseProfile sharedProfile;

  ProfileEstimator(EventCorpus corpus) {
    this.corpus = corpus;
    for (int index = 0; index < corpus.sequences.size(); index++) {
      EventSequence sequence = corpus.sequences.get(index);
      for (int fold = 0; fold < FOLD_COUNT; fold++) {
        // One weighted sequence stands for the empty windows of all folds.
        if (sequence.getEventCount() == 0) {
          addDuration(sequence, sequence.weight() / FOLD_COUNT, durations[fold]);
        } else if (fold == corpus.getSequenceFold(index)) {
          addDuration(sequence, 1, durations[fold]);
        }
      }
    }
    var counts = new double[FOLD_COUNT][BIN_COUNT];
    for (int event = 0; event < corpus.times.length; event++) {
      counts[corpus.getFold(event)][findBin(event)] += corpus.isScored(event) ? 1 : 0;
    }
    sharedProfile = refineProfile(PhaseProfile.FLAT, counts);
  }

  private void addDuration(EventSequence sequence, double weight, double[] sums) {
    PhaseProfile.addDuration(
        corpus.basis, sequence.start(sequence.contextCount()), sequence.end(), weight, sums);
  }

  private int findBin(int event) {
    return corpus.basis.findPart(corpus.times[event], BIN_COUNT);
  }

  /** The profile of all types together. */
  PhaseProfile getSharedProfile() {
    return sharedProfile;
  }

  /** The profile of {@code events}, counted with {@code weights}; by default, the shared one. */
  PhaseProfile estimateProfile(int[] events, double[] weights) {
    var counts = new double[FOLD_COUNT][BIN_COUNT];
    for (int row = 0; row < events.length; row++) {
      counts[corpus.getFold(events[row])][findBin(events[row])] += weights[row];
    }
    return refineProfile(sharedProfile, counts);
  }

  RateColumn createColumn(int[] events, PhaseProfile profile) {
    var values = new double[events.length];
    for (int row = 0; row < events.length; row++) {
      values[row] = profile.getRate(findBin(events[row]));
    }
    return RateColumn.of(
        values, Arrays.stream(durations).mapToDouble(profile::integrateRate).sum());
  }

  /** Multiplies {@code profile} by factors for groups of bins, while that improves validation. */
  private PhaseProfile refineProfile(PhaseProfile initial, double[][] counts) {
    PhaseProfile profile = initial;
    for (int stage = 0; stage < MAX_STAGE_COUNT; stage++) {
      double[][] expected = computeExpectedCounts(profile, counts);
      var best = new Refinement(MIN_VALIDATION_GAIN, POOLINGS.getFirst(), 0);
      for (Pooling pooling : POOLINGS) {
        double[][] pooledCounts = {pooling.poolBins(counts[0]), pooling.poolBins(counts[1])};
        double[][] pooledExpected = {pooling.poolBins(expected[0]), pooling.poolBins(expected[1])};
        for (double pseudocount : PSEUDOCOUNTS) {
          double gain = 0;
          for (int fold = 0; fold < FOLD_COUNT; fold++) {
            double[] ratios =
                computeRatios(pooledCounts[1 - fold], pooledExpected[1 - fold], pseudocount);
            gain += computeGain(ratios, counts[fold], expected[fold]);
          }
          best = gain > best.gain ? new Refinement(gain, pooling, pseudocount) : best;
          // With less shrinkage, a ratio that does not validate would do worse.
          if (gain <= 0) {
            break;
          }
        }
      }
      if (best.pseudocount == 0) {
        break;
      }
      profile = applyRefinement(profile, best, counts, expected);
    }
    return profile;
  }

  /** By fold and bin, with each fold's total equal to that of {@code counts}. */
  private double[][] computeExpectedCounts(PhaseProfile profile, double[][] counts) {
    var expected = new double[FOLD_COUNT][BIN_COUNT];
    for (int fold = 0; fold < FOLD_COUNT; fold++) {
      for (int bin = 0; bin < BIN_COUNT; bin++) {
        expected[fold][bin] = durations[fold][bin] * profile.getRate(bin);
      }
      double total = ArrayMath.sum(expected[fold]);
      double scale = total > 0 ? ArrayMath.sum(counts[fold]) / total : 0;
      for (int bin = 0; bin < BIN_COUNT; bin++) {
        expected[fold][bin] *= scale;
      }
    }
    return expected;
  }

  private static double[] sumGroups(double[] values, IntUnaryOperator toGroup) {
    var sums = new double[BIN_COUNT];
    for (int bin = 0; bin < BIN_COUNT; bin++) {
      sums[toGroup.applyAsInt(bin)] += values[bin];
    }
    var pooled = new double[BIN_COUNT];
    Arrays.setAll(pooled, bin -> sums[toGroup.applyAsInt(bin)]);
    return pooled;
  }

  private static double[] sumNeighbors(double[] values, int radius) {
    var pooled = new double[BIN_COUNT];
    for (int offset = -radius; offset <= radius; offset++) {
      pooled[0] += values[Math.floorMod(offset, BIN_COUNT)];
    }
    for (int bin = 1; bin < BIN_COUNT; bin++) {
      pooled[bin] =
          pooled[bin - 1]
              + values[(bin + radius) % BIN_COUNT]
              - values[(bin - radius - 1 + BIN_COUNT) % BIN_COUNT];
    }
    return pooled;
  }

  private static double[] computeRatios(double[] counts, double[] expected, double pseudocount) {
    var ratios = new double[BIN_COUNT];
    for (int bin = 0; bin < BIN_COUNT; bin++) {
      ratios[bin] = (counts[bin] + pseudocount) / (expected[bin] + pseudocount);
    }
    return ratios;
  }

  /** The change in log-likelihood if {@code expected} is multiplied by {@code ratios}. */
  private static double computeGain(double[] ratios, double[] counts, double[] expected) {
    double gain = 0;
    for (int bin = 0; bin < BIN_COUNT; bin++) {
      gain +=
          (counts[bin] > 0 ? counts[bin] * Math.log(ratios[bin]) : 0)
              - expected[bin] * (ratios[bin] - 1);
    }
    return gain;
  }

  private static PhaseProfile applyRefinement(
      PhaseProfile profile, Refinement refinement, double[][] counts, double[][] expected) {
    double[] ratios =
        computeRatios(
            refinement.pooling.poolBins(sumFolds(counts)),
            refinement.pooling.poolBins(sumFolds(expected)),
            refinement.pseudocount);
    Arrays.setAll(ratios, bin -> ratios[bin] * profile.getRate(bin));
    return PhaseProfile.ofRates(ratios);
  }

  private static double[] sumFolds(double[][] values) {
    double[] sums = values[0].clone();
    ArrayMath.addTo(sums, values[1]);
    return sums;
  }
}
