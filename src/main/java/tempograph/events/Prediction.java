package tempograph.events;

import org.jspecify.annotations.Nullable;

/**
 * What one type may do next in one sequence.
 *
 * @param sequence its value of the sequence column; empty when the log has none
 * @param probability that the next event is of this type
 * @param next when the next event comes, if it is of this type
 * @param horizon null unless a horizon was given
 */
public record Prediction(
    String sequence, String type, double probability, When next, @Nullable Horizon horizon) {
  /**
   * A time's median, and its 5 % and 95 % quantiles, written as the log writes times. One that is
   * not reached is empty.
   */
  public record When(String median, String q05, String q95) {}

  /**
   * This type's events up to the horizon.
   *
   * @param probability of at least one
   * @param own when its own next event comes, whatever other types do before
   */
  public record Horizon(double expectedCount, double probability, When own) {}
}
