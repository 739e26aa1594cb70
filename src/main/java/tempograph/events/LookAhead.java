package tempograph.events;

import org.jspecify.annotations.Nullable;
import tempograph.events.inference.MonteCarloForecaster;

/**
 * From when, and how far, a model looks ahead. Start from {@link #DEFAULT}.
 *
 * @param at a time as the log writes them, after which its events are ignored; null means each
 *     sequence's last event
 * @param horizon a duration such as {@code 90m}, or a number in the model's unit; closed hours are
 *     part of it
 * @param samples the simulated futures behind a prediction up to the horizon, or {@link #AUTO}
 * @param seed of the simulations
 */
public record LookAhead(@Nullable String at, @Nullable String horizon, int samples, long seed) {
  /** Chosen to suit the number of events within the horizon. */
  public static final int AUTO = MonteCarloForecaster.AUTO;

  public static final int MOST_SAMPLES = 1_000_000;
  public static final LookAhead DEFAULT = new LookAhead(null, null, AUTO, 0);

  public LookAhead {
    if (samples != AUTO) {
      Limits.check("`samples`", samples, MOST_SAMPLES);
    }
  }

  public LookAhead withAt(String time) {
    return new LookAhead(time, horizon, samples, seed);
  }

  public LookAhead withHorizon(String duration) {
    return new LookAhead(at, duration, samples, seed);
  }

  public LookAhead withSamples(int count) {
    return new LookAhead(at, horizon, count, seed);
  }

  public LookAhead withSeed(long newSeed) {
    return new LookAhead(at, horizon, samples, newSeed);
  }
}
