package tempograph.events;

import org.jspecify.annotations.Nullable;

/**
 * The settings of {@link HorizonScores}. Start from {@link #of}. A duration is text such as {@code
 * 90m}, or a number in the model's unit; null selects a multiple of the mean gap between the scored
 * events.
 *
 * @param next the number of events that are predicted from each origin
 * @param otdCost the cost of an unmatched event; one mean gap by default
 * @param tmapDelta the largest time difference of a match; two mean gaps by default
 * @param tmapHorizon T-mAP ignores later events; {@code next} mean gaps by default
 */
public record HorizonOptions(
    int next,
    @Nullable String otdCost,
    @Nullable String tmapDelta,
    @Nullable String tmapHorizon,
    long seed) {
  public HorizonOptions {
    Limits.check("`next`", next, Limits.NEXT_EVENTS);
  }

  public static HorizonOptions of(int next) {
    return new HorizonOptions(next, null, null, null, 0);
  }
}
