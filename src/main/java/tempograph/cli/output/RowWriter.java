package tempograph.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.cli.Subcommand;
import tempograph.io.AtomicFileWriter;
import tempograph.io.CsvOutput;
import tempograph.io.JsonBuilder;
import tempograph.io.StandardOutput;
import tempograph.io.TextUtils;

/**
 * The columns of a command's table, with one extractor each. It streams rows to CSV, to JSON and to
 * the command's {@link ResultCollector}. A blank cell is null.
 */
public final class RowWriter<T> {
  private static final int DIGITS = 9;

  private record Column<T>(String name, ColumnType type, Function<T, @Nullable Object> extractor) {}

  private final List<Column<T>> columns = new ArrayList<>();
  private final String tableName;

  /** For the table of {@code --output}. */
  public RowWriter() {
    this(ResultCollector.MAIN_TABLE);
  }

  /** For another table. {@code tableName} is that of its option. */
  public RowWriter(String tableName) {
    this.tableName = tableName;
  }

  public RowWriter<T> addColumn(
      String name, ColumnType type, Function<T, @Nullable Object> extractor) {
    columns.add(new Column<>(name, type, extractor));
    return this;
  }

  /** Whether {@link #write(Subcommand, Path, Function)} would pass the rows anywhere. */
  public boolean hasDestination(Subcommand command, @Nullable Path file) {
    return file != null || findCollector(command) != null;
  }

  /** Writes the rows of {@code producer} to a CSV file if there is one, and returns its result. */
  public <R> R write(Subcommand command, @Nullable Path file, Function<Consumer<T>, R> producer) {
    Consumer<T> collectingSink = createCollectingSink(command);
    if (file == null) {
      return producer.apply(collectingSink);
    }
    var result = new AtomicReference<R>();
    AtomicFileWriter.write(
        file,
        out -> result.set(writeCsv(out, sink -> producer.apply(sink.andThen(collectingSink)))));
    return Objects.requireNonNull(result.get());
  }

  /**
   * Writes to the file if there is one, and else to standard output as CSV or JSON.
   *
   * @param producer emits the rows, and returns the rest of the JSON result
   * @param key under which that result holds the rows, if there is no file
   */
  public void write(
      Subcommand command,
      @Nullable Path file,
      String key,
      Function<Consumer<T>, JsonBuilder> producer) {
    if (file != null) {
      var rowCount = new AtomicLong();
      JsonBuilder result =
          write(
              command, file, sink -> producer.apply(sink.andThen(_ -> rowCount.incrementAndGet())));
      TableOutput.printWritten(command, file, rowCount.get(), result);
    } else if (command.getMain().collector != null) {
      command.printJson(write(command, null, producer));
    } else if (command.getMain().json) {
      var rows = new ArrayList<JsonBuilder>();
      command.printJson(producer.apply(row -> rows.add(toJson(row))).put(key, rows));
    } else {
      write(command, StandardOutput.PATH, producer);
    }
  }

  /** Passes the rows to the command's collector, if it has one. */
  public void collect(Subcommand command, Supplier<Stream<T>> rows) {
    if (findCollector(command) != null) {
      rows.get().forEach(createCollectingSink(command));
    }
  }

  private @Nullable ResultCollector findCollector(Subcommand command) {
    ResultCollector collector = command.getMain().collector;
    return collector != null && collector.collectsTable(tableName) ? collector : null;
  }

  private Consumer<T> createCollectingSink(Subcommand command) {
    ResultCollector collector = findCollector(command);
    if (collector == null) {
      return _ -> {};
    }
    List<ResultColumn> targets =
        columns.stream().map(column -> new ResultColumn(column.name, column.type)).toList();
    collector.setColumns(targets);
    return row -> {
      for (int index = 0; index < targets.size(); index++) {
        targets.get(index).addCell(columns.get(index).extractor.apply(row));
      }
    };
  }

  private <R> R writeCsv(OutputStream out, Function<Consumer<T>, R> producer) throws IOException {
    var result = new AtomicReference<R>();
    CsvOutput.stream(
        out,
        columns.stream().map(Column::name).toList(),
        rows -> result.set(producer.apply(row -> rows.accept(formatRow(row)))));
    return Objects.requireNonNull(result.get());
  }

  private List<String> formatRow(T row) {
    var texts = new ArrayList<String>(columns.size());
    for (Column<T> column : columns) {
      Object value = column.extractor.apply(row);
      texts.add(
          value instanceof Double number && Double.isFinite(number)
              ? TextUtils.formatCompact(number, DIGITS)
              : Objects.toString(value, ""));
    }
    return texts;
  }

  public JsonBuilder toJson(T row) {
    var object = new JsonBuilder();
    columns.forEach(column -> object.put(column.name, column.extractor.apply(row)));
    return object;
  }
}
