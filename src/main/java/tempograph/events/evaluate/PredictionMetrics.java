package tempograph.events.evaluate;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.inference.NextEventSummary;
import tempograph.events.Assessment.Bin;
import tempograph.events.Assessment.Heads;
import tempograph.events.Assessment.Predictions;
import tempograph.events.Assessment.TypeGuesses;
import tempograph.events.model.Hazards;
import tempograph.math.ArrayMath;

/**
 * Error sums of next-event predictions. Each sequence has an instance, and they are added in order.
 */
final class PredictionMetrics {
  private static final int BIN_COUNT = 10;

  // By observed type.
  private final double[] eventCounts;
  private final double[] correctCounts;
  private final double[] absoluteErrors;

  /** By predicted type. */
  private final double[] predictedCounts;

  // By bin of probability, over every type at every event.
  private final double[] binCounts = new double[BIN_COUNT];
  private final double[] probabilitySums = new double[BIN_COUNT];
  private final double[] positiveCounts = new double[BIN_COUNT];

  private double squaredError;
  private double correctGivenTimeCount;
  private double headPredictionCount;
  private double headSquaredError;
  private double headCorrectCount;

  PredictionMetrics(int typeCount) {
    eventCounts = new double[typeCount];
    correctCounts = new double[typeCount];
    absoluteErrors = new double[typeCount];
    predictedCounts = new double[typeCount];
  }

  /** Scores the predictions for an event of {@code type} that came after {@code wait}. */
  void add(
      Hazards hazards,
      double horizon,
      double waitCap,
      double wait,
      int type,
      double[] rateFractions) {
    NextEventSummary next = hazards.summarizeNextEvent(eventCounts.length, horizon, waitCap);
    // If no event within the horizon has a positive probability, the rates rank the types.
    double[] probabilities =
        ArrayMath.sum(next.typeProbabilities()) > 0 ? next.typeProbabilities() : rateFractions;
    int predictedType = ArrayMath.findMaxIndex(probabilities);
    eventCounts[type]++;
    predictedCounts[predictedType]++;
    correctCounts[type] += predictedType == type ? 1 : 0;
    correctGivenTimeCount += ArrayMath.findMaxIndex(rateFractions) == type ? 1 : 0;
    squaredError += Math.pow(next.meanWait() - Math.min(wait, waitCap), 2);
    absoluteErrors[type] += Math.abs(next.medianWait() - wait);
    double total = ArrayMath.sum(probabilities);
    for (int other = 0; other < probabilities.length; other++) {
      double probability = probabilities[other] / total;
      int bin = Math.min((int) (probability * BIN_COUNT), BIN_COUNT - 1);
      binCounts[bin]++;
      probabilitySums[bin] += probability;
      positiveCounts[bin] += other == type ? 1 : 0;
    }
    hazards
        .getPointPrediction()
        .ifPresent(prediction -> {
          headPredictionCount++;
          headSquaredError += Math.pow(prediction.gap() - wait, 2);
          headCorrectCount += prediction.type() == type ? 1 : 0;
        });
  }

  void add(PredictionMetrics other) {
    ArrayMath.addTo(eventCounts, other.eventCounts);
    ArrayMath.addTo(correctCounts, other.correctCounts);
    ArrayMath.addTo(absoluteErrors, other.absoluteErrors);
    ArrayMath.addTo(predictedCounts, other.predictedCounts);
    ArrayMath.addTo(binCounts, other.binCounts);
    ArrayMath.addTo(probabilitySums, other.probabilitySums);
    ArrayMath.addTo(positiveCounts, other.positiveCounts);
    squaredError += other.squaredError;
    correctGivenTimeCount += other.correctGivenTimeCount;
    headPredictionCount += other.headPredictionCount;
    headSquaredError += other.headSquaredError;
    headCorrectCount += other.headCorrectCount;
  }

  Predictions summarize() {
    double count = ArrayMath.sum(eventCounts);
    List<Bin> reliability =
        IntStream.range(0, BIN_COUNT)
            .filter(bin -> binCounts[bin] > 0)
            .mapToObj(bin ->
                new Bin(
                    probabilitySums[bin] / binCounts[bin],
                    positiveCounts[bin] / binCounts[bin],
                    (long) binCounts[bin]))
            .toList();
    return new Predictions(
        Math.sqrt(squaredError / count),
        ArrayMath.sum(absoluteErrors) / count,
        ArrayMath.sum(correctCounts) / count,
        correctGivenTimeCount / count,
        summarizeHeads(),
        reliability);
  }

  TypeGuesses summarize(int type) {
    return new TypeGuesses(
        correctCounts[type] / predictedCounts[type],
        correctCounts[type] / eventCounts[type],
        absoluteErrors[type] / eventCounts[type]);
  }

  private @Nullable Heads summarizeHeads() {
    return headPredictionCount == 0
        ? null
        : new Heads(
            Math.sqrt(headSquaredError / headPredictionCount),
            headCorrectCount / headPredictionCount);
  }
}
