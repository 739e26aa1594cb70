package tempograph.cli.events;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.events.HorizonOptions;
import tempograph.io.InputException;

/** The options of the scores of several events ahead. */
final class HorizonScoreOptions {
  @Option(
      names = "--next",
      paramLabel = "N",
      description = "Also score predictions of the next N events, by OTD and T-mAP.")
  @Nullable Integer next;

  @Option(
      names = "--otd-cost",
      paramLabel = "D",
      description = "OTD's cost of an unmatched event; the mean gap by default.")
  @Nullable String otdCost;

  @Option(
      names = "--tmap-delta",
      paramLabel = "D",
      description = "T-mAP's largest time difference of a match; 2 mean gaps by default.")
  @Nullable String tmapDelta;

  @Option(
      names = "--tmap-horizon",
      paramLabel = "D",
      description = "T-mAP ignores later events; N mean gaps by default.")
  @Nullable String tmapHorizon;

  /** Empty without {@code --next}. */
  Optional<HorizonOptions> toHorizonOptions(long seed) {
    if (next == null && (otdCost != null || tmapDelta != null || tmapHorizon != null)) {
      throw new InputException("--otd-cost, --tmap-delta and --tmap-horizon need --next");
    }
    return Optional.ofNullable(next)
        .map(count -> new HorizonOptions(count, otdCost, tmapDelta, tmapHorizon, seed));
  }
}
