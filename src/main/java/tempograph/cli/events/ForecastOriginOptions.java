package tempograph.cli.events;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.events.LookAhead;

/** The forecast origin and horizon of a command. */
final class ForecastOriginOptions {
  @Option(
      names = "--at",
      paramLabel = "TIME",
      description = "Look ahead from this time, not from each sequence's last event.")
  @Nullable String at;

  @Option(
      names = "--horizon",
      paramLabel = "D",
      description = "How far to look: a duration such as 6h, or a number in the model's unit.")
  @Nullable String horizon;

  LookAhead toLookAhead(long seed) {
    return new LookAhead(at, horizon, LookAhead.AUTO, seed);
  }
}
