package tempograph.cli.series;

import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;
import tempograph.series.SeriesModel;
import tempograph.series.Spillover;

@Command(
    name = "spillover",
    description = "Show how much of each series' variance comes from the others.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesSpilloverCommand extends Subcommand {
  /** A table of more series is too wide for a terminal. */
  private static final int MAX_PRINTED_SOURCES = 8;

  @Parameters(index = "0", paramLabel = "MODEL", description = "A fitted model.")
  Path modelFile;

  @Option(
      names = "--horizon",
      paramLabel = "H",
      description = "The steps of the forecast; ${DEFAULT-VALUE} by default.")
  int horizon = 10;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE.csv",
      description = "Also write the whole table.")
  @Nullable Path output;

  @Override
  public Integer call() {
    if (output != null) {
      AtomicFileWriter.check(output, List.of(modelFile));
    }
    SeriesModel model = loadSeriesModel(modelFile);
    model.warnIfExplosive(this::printNotice);
    Spillover table = model.spillover(horizon);
    if (output != null) {
      AtomicFileWriter.write(output, table::writeCsv);
    }
    print(table);
    int seriesCount = table.series().size();
    createShareWriter(table).collect(this, () -> IntStream.range(0, seriesCount).boxed());
    printJson(
        new JsonBuilder()
            .put("horizon", horizon)
            .put("total", table.total())
            .put("series", table.series())
            .put(
                "table",
                IntStream.range(0, seriesCount)
                    .mapToObj(
                        target -> mapIndices(seriesCount, source -> table.share(target, source)))
                    .toList())
            .put("from", mapIndices(seriesCount, table::from))
            .put("to", mapIndices(seriesCount, table::to))
            .put("net", mapIndices(seriesCount, i -> table.to(i) - table.from(i))));
    return ExitCode.OK;
  }

  /** A row is the index of a target. */
  private static RowWriter<Integer> createShareWriter(Spillover table) {
    var writer = new RowWriter<Integer>().addColumn("target", TEXT, table.series()::get);
    IntStream.range(0, table.series().size())
        .forEach(source ->
            writer.addColumn(
                table.series().get(source), NUMBER, target -> table.share(target, source)));
    return writer;
  }

  private void print(Spillover table) {
    List<String> names = table.series().stream().map(TextUtils::excerpt).toList();
    int sourceCount = names.size() <= MAX_PRINTED_SOURCES ? names.size() : 0;
    String header =
        names.stream().limit(sourceCount).map(" %9.9s"::formatted).collect(Collectors.joining());
    printLine("%-20s%s %9s %9s %9s", "percent", header, "from", "to", "net");
    for (int i = 0; i < names.size(); i++) {
      var shares = new StringBuilder();
      for (int source = 0; source < sourceCount; source++) {
        shares.append(String.format(Locale.ROOT, " %9.2f", table.share(i, source)));
      }
      printLine(
          "%-20s%s %9.2f %9.2f %9.2f",
          names.get(i), shares, table.from(i), table.to(i), table.to(i) - table.from(i));
    }
    printLine("Total spillover: %.1f %%", table.total());
  }

  private static List<Double> mapIndices(int seriesCount, IntToDoubleFunction value) {
    return IntStream.range(0, seriesCount).mapToDouble(value).boxed().toList();
  }
}
