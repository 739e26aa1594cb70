package tempograph.cli.events;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.events.ReadOptions;
import tempograph.io.DateOrder;

/** The options of every command that reads a log: its columns, time format and time range. */
final class InputOptions {
  @Option(
      names = "--time",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "COL,...",
      description = "The time column, or several, such as a date and a time of day.")
  List<String> time = new ArrayList<>();

  @Option(names = "--type", paramLabel = "COL", description = "The column of event types, or none.")
  @Nullable String type;

  @Option(
      names = "--sequence",
      paramLabel = "COL",
      description = "The column that tells independent logs apart, such as a device, or none.")
  @Nullable String sequence;

  @Option(
      names = "--count",
      paramLabel = "COL",
      description = "The column with each row's number of events, or none.")
  @Nullable String count;

  @Option(
      names = "--time-format",
      paramLabel = "PATTERN",
      description = "A DateTimeFormatter pattern for the time columns, joined by spaces.")
  @Nullable String timeFormat;

  @Option(
      names = "--date-order",
      paramLabel = "dmy|mdy|ymd",
      description = "How to read 03/01/05, when no row settles it.")
  @Nullable DateOrder dateOrder;

  @Option(
      names = "--year",
      paramLabel = "YEAR",
      description = "The year of the earliest event, for dates without a year.")
  @Nullable Integer year;

  @Option(names = "--from", paramLabel = "TIME", description = "Skip rows before this time.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Skip rows after this time. A date includes its whole day.")
  @Nullable String to;

  ReadOptions toReadOptions() {
    return new ReadOptions(time, type, sequence, dateOrder, false, null)
        .withCount(count)
        .withTimeFormat(timeFormat)
        .withYear(year)
        .withFrom(from)
        .withTo(to);
  }
}
