package tempograph.cli.output;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.cli.Subcommand;
import tempograph.compute.Device;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonBuilder;
import tempograph.io.MemoryFiles;
import tempograph.io.table.MemoryTable;
import tempograph.report.Report;

/** The output file and title of a report. */
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class ReportOutput {
  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILE.html",
      description = "The page to write.")
  Path file;

  @Option(
      names = "--title",
      paramLabel = "TEXT",
      description = "The page's heading; the input's name by default.")
  @Nullable String title;

  /** Rejects an output that is one of the inputs, or cannot be written. */
  public void checkWritable(Path model, List<Path> inputs) {
    AtomicFileWriter.check(file, Stream.concat(Stream.of(model), inputs.stream()).toList());
  }

  /** The default title omits the input's parent directories, since reports are shared. */
  public String getTitle(Path input) {
    if (title != null) {
      return title;
    }
    return MemoryFiles.findContent(input, MemoryTable.class).isPresent()
        ? "Tempograph report"
        : Objects.toString(input.toAbsolutePath().normalize().getFileName());
  }

  public void write(Subcommand command, Report report, Device device) {
    report.save(file);
    report.findings().forEach(finding -> command.printLine("%s", finding));
    command.printOutputPath(file);
    command.printJson(
        new JsonBuilder()
            .put("output", file.toString())
            .put("findings", report.findings())
            .put("device", device.name()));
  }
}
