package tempograph.cli.output;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tempograph.cli.Subcommand;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonBuilder;
import tempograph.io.StandardOutput;
import tempograph.io.TextUtils;

/** The destination of a command's table: a file, or standard output as CSV or JSON. */
public final class TableOutput {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file to write; standard output by default.")
  public @Nullable Path file;

  /** Rejects an output that is one of the inputs, or cannot be written. */
  public void checkWritable(Path model, List<Path> inputs) {
    if (file != null) {
      AtomicFileWriter.check(file, Stream.concat(Stream.of(model), inputs.stream()).toList());
    }
  }

  /**
   * Writes a table whose file format is the library's, and prints the command's result.
   *
   * @param key under which JSON holds the rows, if there is no file
   */
  public <T> void write(
      Subcommand command,
      AtomicFileWriter.Content table,
      JsonBuilder result,
      String key,
      RowWriter<T> columns,
      Supplier<Stream<T>> rows) {
    columns.collect(command, rows);
    write(command, table, result, key, () -> rows.get().map(columns::toJson));
  }

  /** The same with any JSON value for a row. The caller passes the rows to the collector. */
  public void write(
      Subcommand command,
      AtomicFileWriter.Content table,
      JsonBuilder result,
      String key,
      Supplier<Stream<?>> rows) {
    if (file != null) {
      AtomicFileWriter.write(file, table);
      printWritten(command, file, rows.get().count(), result);
    } else if (command.getMain().collector != null) {
      command.printJson(result);
    } else if (command.getMain().json) {
      command.printJson(result.put(key, rows.get().toList()));
    } else {
      AtomicFileWriter.write(StandardOutput.PATH, table);
    }
  }

  static void printWritten(Subcommand command, Path file, long rowCount, JsonBuilder result) {
    command.printLine("Wrote %s to %s", TextUtils.formatCount(rowCount, "row"), file);
    command.printJson(result.put("output", file.toString()).put("rows", rowCount));
  }
}
