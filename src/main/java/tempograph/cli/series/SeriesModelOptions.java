package tempograph.cli.series;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.io.InputException;
import tempograph.series.FitOptions;
import tempograph.series.Grouping;

/** The options that shape a network of series. */
public final class SeriesModelOptions {
  @Option(
      names = "--lags",
      paramLabel = "P|auto",
      description = "How many earlier rows predict a row; ${DEFAULT-VALUE} by default.")
  public String lags;

  @Option(
      names = "--grouping",
      paramLabel = "none|universal",
      description = "Select a source's targets one by one (the default), or all together.")
  @Nullable String grouping;

  @Option(
      names = "--segments",
      paramLabel = "FILE",
      description = "Select them by segment, from a table with the columns series,segment.")
  @Nullable Path segments;

  public SeriesModelOptions(String defaultLags) {
    lags = defaultLags;
  }

  List<Path> listInputFiles(Path table, PanelOptions panelOptions) {
    return Stream.of(table, segments, panelOptions.holidays).filter(Objects::nonNull).toList();
  }

  public FitOptions toFitOptions() {
    return FitOptions.DEFAULT.withLags(parseLags()).withGrouping(parseGrouping());
  }

  private int parseLags() {
    if (lags.equalsIgnoreCase("auto")) {
      return FitOptions.AUTO;
    }
    if (!lags.matches("0*[1-9]\\d{0,8}")) {
      throw new InputException("--lags must be auto or a whole number from 1, not " + lags);
    }
    return Integer.parseInt(lags);
  }

  private Grouping parseGrouping() {
    if (grouping == null) {
      return segments == null ? Grouping.NONE : Grouping.read(segments);
    }
    if (segments != null) {
      throw new InputException("--segments is a grouping of its own, so leave out --grouping");
    }
    return switch (grouping.toLowerCase(Locale.ROOT)) {
      case "none" -> Grouping.NONE;
      case "universal" -> Grouping.UNIVERSAL;
      default ->
          throw new InputException(
              "--grouping must be none or universal, not " + grouping + "; see also --segments");
    };
  }
}
