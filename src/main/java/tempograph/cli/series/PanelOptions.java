package tempograph.cli.series;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.io.DateOrder;
import tempograph.series.FitOptions;
import tempograph.series.ReadOptions;

/** The options that say how a table of series is read and transformed. */
final class PanelOptions {
  @Option(
      names = "--time",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "COL",
      description = "The time column; found by itself by default.")
  List<String> time = new ArrayList<>();

  @Option(
      names = "--columns",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "A,B,...",
      description = "The series; all columns of numbers by default.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--exclude",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "A,B,...",
      description = "Columns to leave out.")
  List<String> exclude = new ArrayList<>();

  @Option(
      names = "--exogenous",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "A,B,...",
      description = "Columns that drive the series, and are not forecast.")
  List<String> exogenous = new ArrayList<>();

  @Option(
      names = "--id",
      paramLabel = "COL",
      description = "In a long table, the column that names each row's series.")
  @Nullable String id;

  @Option(
      names = "--value",
      paramLabel = "COL",
      description = "In a long table, the column of the values.")
  @Nullable String value;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "The time zone of the times, such as Europe/Berlin.")
  @Nullable ZoneId zone;

  @Option(
      names = "--missing",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "X,Y,...",
      description = "Numbers that stand for a missing value.")
  List<Double> missing = new ArrayList<>();

  @Option(
      names = "--holidays",
      paramLabel = "FILE",
      description = "A table of dates, which become an exogenous column.")
  @Nullable Path holidays;

  @Option(names = "--from", paramLabel = "TIME", description = "The first row to use.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "The last row to use.")
  @Nullable String to;

  @Option(
      names = "--date-order",
      paramLabel = "dmy|mdy|ymd",
      description = "How to read 03/01/05, when the rows do not settle it.")
  @Nullable DateOrder dateOrder;

  @Option(
      names = "--consecutive",
      description = "Take each row as the next, however far apart their times are.")
  boolean consecutive;

  @Option(
      names = "--difference",
      paramLabel = "D",
      description = "Fit the values (0), their changes (1), or the changes of those (2).")
  @Nullable Integer difference;

  @Option(names = "--log", description = "Fit the logs of the series.")
  boolean log;

  @Option(
      names = "--season",
      paramLabel = "N",
      description = "The rows in a seasonal cycle, or 1 for no season.")
  @Nullable Integer season;

  @Option(
      names = "--transform",
      paramLabel = "auto|none",
      description =
          "Choose powers, seasons and differences, and forecast with an ensemble (the default); or"
              + " fit VB-NAR alone.")
  FitOptions.Transform transform = FitOptions.Transform.AUTO;

  @Option(
      names = "--method",
      paramLabel = "variational|gibbs",
      description = "Variational EM (the default), or Gibbs sampling.")
  FitOptions.Method method = FitOptions.Method.VARIATIONAL;

  ReadOptions toReadOptions() {
    var options =
        new ReadOptions(
            time,
            columns,
            exclude,
            exogenous,
            from,
            to,
            dateOrder,
            consecutive,
            id,
            value,
            zone,
            missing,
            List.of());
    return holidays == null ? options : options.withHolidays(holidays);
  }

  FitOptions applyTransforms(FitOptions options) {
    FitOptions transformed = options.withTransform(transform).withMethod(method).withLog(log);
    transformed = difference == null ? transformed : transformed.withDifference(difference);
    return season == null ? transformed : transformed.withSeason(season);
  }
}
