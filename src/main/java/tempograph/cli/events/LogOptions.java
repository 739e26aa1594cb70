package tempograph.cli.events;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.events.ReadOptions;

/** How a log that is trained on is read. */
final class LogOptions {
  @Mixin InputOptions inputOptions = new InputOptions();

  @Option(
      names = "--marks",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "COL,...",
      description = "Further columns that describe each event: numbers or categories.")
  String[] marks = {};

  @Option(
      names = "--store-mark-values",
      description = "Store the marks' categories and exact statistics in the model, for simulate.")
  boolean storeMarkValues;

  @Option(names = "--top-types", paramLabel = "N", description = "Keep the N most frequent types.")
  @Nullable Integer topTypes;

  @Option(
      names = "--exact-names",
      description = "Keep names apart that differ only in letter case, or as 12 and 12.0 do.")
  boolean exactNames;

  /** {@code zone} is that of the windows, which the time range follows too. */
  ReadOptions toReadOptions(@Nullable ZoneId zone) {
    ReadOptions readOptions =
        inputOptions
            .toReadOptions()
            .withZone(zone)
            .withExactNames(exactNames)
            .withMarks(marks)
            .withStoreMarkValues(storeMarkValues);
    return topTypes == null ? readOptions : readOptions.withTopTypes(topTypes);
  }
}
