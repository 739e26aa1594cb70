package tempograph.cli.events;

import java.time.ZoneId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.compute.Clocks;
import tempograph.events.Limits;
import tempograph.events.Split;
import tempograph.events.TrainOptions;
import tempograph.events.Unit;
import tempograph.events.Variant;
import tempograph.events.WindowOptions;

/** How an event model is shaped and trained. */
final class EventModelOptions {
  @Option(
      names = "--window",
      paramLabel = "WINDOW",
      description =
          "day, week, hours such as 08:00-23:00, a duration such as 90m, a number, or sequence.")
  @Nullable String window;

  @Option(
      names = "--intervals",
      paramLabel = "K",
      description = "Parts of the window, each with its own graph; 7 for a week, else 5.")
  @Nullable Integer intervals;

  @Option(
      names = "--unit",
      paramLabel = "UNIT",
      description = "seconds, minutes, hours or days; dates are scored in hours by default.")
  @Nullable Unit unit;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "Whose clock the windows follow, such as Europe/Berlin; the log's by default.")
  @Nullable ZoneId zone;

  @Option(
      names = "--resolution",
      paramLabel = "D",
      description = "The step to which times were rounded; found from the log by default.")
  @Nullable String resolution;

  @Option(
      names = "--split",
      paramLabel = "random|time",
      description =
          "How sequences are split 60/20/20; by time if the log is dated, except in compare.")
  @Nullable Split split;

  @Option(
      names = "--model",
      paramLabel = "KIND",
      description =
          "vaetpp (the default up to 64 types), hawkes (the default above), static for one graph,"
              + " or a baseline: lognormmix, fullynn, rmtpp, exponential, thp or poisson.")
  @Nullable Variant variant;

  @Option(
      names = "--clocks",
      paramLabel = "heard|own",
      description = "Which events restart a type's clock; all that it hears by default.")
  Clocks clocks = TrainOptions.DEFAULT.clocks();

  @Option(
      names = "--hidden",
      paramLabel = "H",
      description = "The size of each type's state; 64 by default, or 32 for a small log.")
  @Nullable Integer hidden;

  @Option(
      names = "--components",
      paramLabel = "C",
      description = "Log-normals in the mixture for a wait; ${DEFAULT-VALUE} by default.")
  int components = TrainOptions.DEFAULT.components();

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "The most passes over the log; chosen from its size by default.")
  @Nullable Integer epochs;

  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Sequences in a step; chosen from the log by default.")
  @Nullable Integer batch;

  @Option(
      names = "--learning-rate",
      paramLabel = "X",
      description =
          "The peak learning rate; up to 0.012 by default, lower for a larger --hidden or log.")
  double learningRate = TrainOptions.AUTO;

  @Option(
      names = "--sparsity",
      paramLabel = "X",
      description = "The cost of hearing another type's event; ${DEFAULT-VALUE} by default.")
  double sparsity = TrainOptions.DEFAULT.sparsity();

  @Option(names = "--heads", description = "Also train linear heads for the next wait and type.")
  boolean heads;

  TrainOptions toTrainOptions(long seed) {
    return new TrainOptions(
        new WindowOptions(window, intervals, unit, zone, resolution, split),
        Objects.requireNonNullElse(variant, TrainOptions.DEFAULT.variant()),
        clocks,
        resolveCount("--hidden", hidden, Limits.HIDDEN),
        components,
        resolveCount("--epochs", epochs, Integer.MAX_VALUE),
        resolveCount("--batch", batch, Integer.MAX_VALUE),
        learningRate,
        sparsity,
        heads,
        seed,
        variant == null);
  }

  private static int resolveCount(String option, @Nullable Integer count, int maxCount) {
    if (count != null) {
      Limits.check(option, count, maxCount);
    }
    return Objects.requireNonNullElse(count, TrainOptions.AUTO);
  }
}
