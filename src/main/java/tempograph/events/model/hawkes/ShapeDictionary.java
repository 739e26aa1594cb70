package tempograph.events.model.hawkes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import tempograph.math.ArrayMath;
import tempograph.math.VectorMath;

/**
 * The shapes of which the estimator mixes each delay distribution: the exponential decays, and
 * log-normal peaks of several widths at every delay.
 */
final class ShapeDictionary {
  /** Standard deviations of the log delay. */
  private static final double[] PEAK_WIDTHS = {0.08, 0.16, 0.3, 0.55, 0.9};

  /** The distance between the centers of peaks, in standard deviations. */
  private static final double PEAK_SPACING = 0.9;

  private static final double MAX_PEAK_DEVIATIONS = 3.5;

  /** The log probability that the M-step charges for an event outside a shape's support. */
  private static final double MIN_LOG_PROBABILITY = -12;

  private static final int MAX_EM_STEP_COUNT = 3;

  /** A shape with its fitted weight, and the log-likelihood that it adds. */
  record Proposal(DelayShape shape, RateColumn column, double weight, double gain) {
    static Proposal fit(DelayShape shape, LagTable lags, double[] rates, double priorExposure) {
      return fit(shape, lags.createColumn(shape).addPrior(0, priorExposure), rates);
    }

    static Proposal fit(DelayShape shape, RateColumn column, double[] rates) {
      double weight = column.fitWeight(rates);
      return new Proposal(
          shape, column, weight, weight > 0 ? column.computeGain(weight, rates) : 0);
    }
  }

  private final List<DelayShape> decayShapes = new ArrayList<>();
  private final List<DelayShape> edgeDecayShapes;

  /** The shapes of edges, in descending order of their longest delays. */
  private final List<DelayShape> shapes = new ArrayList<>();

  private final int maxEndBin;

  // By bin and shape.
  private final double[][] probabilities;
  private final double[][] logProbabilities;

  ShapeDictionary(TimeBasis basis) {
    int binCount = basis.getBinCount();
    for (int decay = 0; decay < basis.decays().length; decay++) {
      var weights = new double[basis.decays().length];
      weights[decay] = 1;
      decayShapes.add(DelayShape.of(basis, DelayProfile.of(weights, new double[0])));
    }
    edgeDecayShapes = decayShapes.stream().filter(shape -> !shape.isSlow(basis)).toList();
    shapes.addAll(edgeDecayShapes);
    for (double width : PEAK_WIDTHS) {
      double spacing = Math.max(PEAK_SPACING * width, Math.log(2) / TimeBasis.BINS_PER_OCTAVE);
      for (double center = Math.log(basis.getMaxDelay()) - width;
          center > Math.log(basis.minDelay()) + width;
          center -= spacing) {
        shapes.add(createPeak(basis, center, width));
      }
    }
    shapes.sort(Comparator.comparingInt(shape -> -shape.endBin()));
    maxEndBin = shapes.getFirst().endBin();
    probabilities = new double[binCount][shapes.size()];
    logProbabilities = new double[binCount][shapes.size()];
    for (int bin = 0; bin < binCount; bin++) {
      for (int shape = 0; shape < shapes.size(); shape++) {
        probabilities[bin][shape] = shapes.get(shape).probabilities()[bin];
        logProbabilities[bin][shape] =
            Math.max(Math.log(probabilities[bin][shape]), MIN_LOG_PROBABILITY);
      }
    }
  }

  private static DelayShape createPeak(TimeBasis basis, double center, double width) {
    var weights = new double[basis.findBin(basis.getMaxDelay())];
    for (int bin = 1; bin < weights.length; bin++) {
      double from = Math.log(basis.getBinStart(bin));
      double to = Math.log(basis.getBinStart(bin + 1));
      double deviations = ((from + to) / 2 - center) / width;
      if (Math.abs(deviations) < MAX_PEAK_DEVIATIONS) {
        weights[bin] = (to - from) * Math.exp(-deviations * deviations / 2);
      }
    }
    return DelayShape.of(basis, DelayProfile.of(new double[basis.decays().length], weights));
  }

  int getShapeCount() {
    return shapes.size();
  }

  /** The decays that are not slow. */
  List<DelayShape> listEdgeDecayShapes() {
    return edgeDecayShapes;
  }

  DelayShape getDecayShape(int decay) {
    return decayShapes.get(decay);
  }

  /**
   * The shape that adds most log-likelihood to fixed {@code rates}, unless it adds far less than
   * {@code minGain}.
   *
   * @param priorExposure the number of the source's events in earlier data
   */
  Optional<Proposal> proposeShape(
      LagTable lags, double[] rates, double priorExposure, double minGain) {
    var exposures = new double[shapes.size()];
    Arrays.fill(exposures, priorExposure);
    for (int bin = 0; bin < probabilities.length; bin++) {
      VectorMath.addScaled(lags.exposures[bin], probabilities[bin], exposures);
    }
    double[] bounds = computeGainBounds(lags, rates, exposures);
    int shape = ArrayMath.findMaxIndex(bounds);
    if (!(bounds[shape] > minGain / 2)) {
      return Optional.empty();
    }
    Proposal best = Proposal.fit(shapes.get(shape), lags, rates, priorExposure);
    // The bound favors wide shapes where the offspring dominate the rate. There EM converges fast.
    for (int step = 0; step < MAX_EM_STEP_COUNT && best.gain > minGain; step++) {
      int next = runEmStep(best, lags, rates, exposures);
      Proposal proposal =
          next == shape ? best : Proposal.fit(shapes.get(next), lags, rates, priorExposure);
      if (proposal.gain <= best.gain) {
        break;
      }
      best = proposal;
      shape = next;
    }
    return Optional.of(best).filter(proposal -> proposal.gain > minGain);
  }

  /**
   * A lower bound on each shape's gain, by Jensen's inequality, from the sum and the sum of squares
   * of its column over the rates.
   */
  private double[] computeGainBounds(LagTable lags, double[] rates, double[] exposures) {
    var moments = new BinMoments(lags, rates, maxEndBin);
    var bounds = new double[shapes.size()];
    for (int shape = 0; shape < bounds.length; shape++) {
      double sum = moments.computeSum(shapes.get(shape));
      double ratio = sum / exposures[shape];
      if (ratio > 1 && exposures[shape] > 0) {
        double squareSum = moments.computeSquareSum(shapes.get(shape));
        bounds[shape] =
            squareSum > 0 ? sum * sum / squareSum * (Math.log(ratio) - 1 + 1 / ratio) : 0;
      }
    }
    return bounds;
  }

  /** The index of the shape that best fits the delays that {@code proposal} is responsible for. */
  private int runEmStep(Proposal proposal, LagTable lags, double[] rates, double[] exposures) {
    var counts = new double[probabilities.length];
    for (int line = 0; line < lags.getLineCount(); line++) {
      double scale =
          proposal.weight
              / (rates[lags.getRow(line)]
                  + proposal.weight * lags.computeRate(line, proposal.shape));
      int end = lags.findLineEnd(line, proposal.shape.endBin());
      for (int entry = lags.getLineStart(line); entry < end; entry++) {
        int bin = lags.getBin(entry);
        counts[bin] += scale * lags.getCount(entry) * proposal.shape.densities()[bin];
      }
    }
    var scores = new double[shapes.size()];
    for (int bin = 0; bin < counts.length; bin++) {
      if (counts[bin] > 0) {
        VectorMath.addScaled(counts[bin], logProbabilities[bin], scores);
      }
    }
    double count = ArrayMath.sum(counts);
    for (int shape = 0; shape < scores.length; shape++) {
      scores[shape] =
          exposures[shape] > 0
              ? scores[shape] - count * Math.log(exposures[shape])
              : Double.NEGATIVE_INFINITY;
    }
    return ArrayMath.findMaxIndex(scores);
  }
}
