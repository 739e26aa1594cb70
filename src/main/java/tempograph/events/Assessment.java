package tempograph.events;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The metrics of a model's fit to a log. Times are in the model's unit. A part whose {@link Metric}
 * was not requested is null or empty, and a mean over no events is NaN.
 *
 * @param types a score for each of the model's types, unless only the NLL was requested
 * @param phases equal parts of the window, in order
 * @param baselines the NLL, on the same events, of the simpler models that were fitted beside it
 */
public record Assessment(
    Evaluation evaluation,
    @Nullable Rescaling rescaling,
    @Nullable Predictions predictions,
    List<TypeScore> types,
    List<Phase> phases,
    Map<Variant, Double> baselines) {

  /**
   * The time-rescaling check: where each wait fell in the distribution that the model gave it.
   *
   * @param ks the largest distance of {@code points} from the diagonal
   */
  public record Rescaling(double ks, long events, List<Point> points) {
    /** The distance that a true model exceeds with probability 0.05. */
    public double bound() {
      return 1.358 / Math.sqrt((double) events);
    }
  }

  /** The share {@code observed} of waits were below the model's quantile {@code expected}. */
  public record Point(double expected, double observed) {}

  /**
   * How well each event was predicted from the earlier ones.
   *
   * @param timeRmse of the mean wait
   * @param timeMae of the median wait
   * @param typeAccuracy of the likeliest type, before the time is known
   * @param typeAccuracyGivenTime of the type with the largest rate at the true time
   * @param heads null for a model without the linear heads
   * @param reliability the tenths of probability that occurred, in order
   */
  public record Predictions(
      double timeRmse,
      double timeMae,
      double typeAccuracy,
      double typeAccuracyGivenTime,
      @Nullable Heads heads,
      List<Bin> reliability) {}

  /** The predictions of the linear heads. */
  public record Heads(double timeRmse, double typeAccuracy) {}

  /** Types given a mean probability of {@code predicted} came next in this share of the cases. */
  public record Bin(double predicted, double observed, long cases) {}

  /**
   * One type's contribution to the score.
   *
   * @param expected its integrated rate, which a good model has near {@code events}
   * @param nll per event of this type; weighted by events, these average to the whole NLL
   * @param poissonNll the same for a constant rate
   */
  public record TypeScore(
      String type,
      long events,
      double expected,
      double nll,
      double poissonNll,
      @Nullable TypeGuesses guesses) {}

  /**
   * How well one type was predicted.
   *
   * @param precision how often it came when it was predicted
   * @param recall how often it was predicted when it came
   */
  public record TypeGuesses(double precision, double recall, double timeMae) {}

  /**
   * A part of the window, summed over the windows. A count over {@code watched} is a rate.
   *
   * @param from a clock time, or an offset in the model's unit
   * @param watched the total observed time of this part
   * @param observed events by type, in the order of the model's types
   */
  public record Phase(
      String from, String to, double watched, List<Double> observed, List<Double> expected) {}
}
