package tempograph.series;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.CsvOutput;
import tempograph.io.InputException;
import tempograph.io.TimestampColumn;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.PanelAligner;
import tempograph.series.data.TimeGrid;

/** Series on one time grid, oldest row first, with gaps filled. Immutable. */
public final class Panel {
  private static final Map<Double, String> UNIT_NAMES_BY_SECONDS =
      Map.of(1.0, "second", 60.0, "minute", 3_600.0, "hour", 86_400.0, "day", 604_800.0, "week");
  private static final Map<Double, String> UNIT_NAMES_BY_MONTHS =
      Map.of(1.0, "month", 3.0, "quarter", 12.0, "year");

  final AlignedPanel aligned;
  final ReadOptions readOptions;

  Panel(AlignedPanel aligned, ReadOptions readOptions) {
    this.aligned = aligned;
    this.readOptions = readOptions;
  }

  /**
   * Reads a table that has a column for each series, or a row for each series and time.
   *
   * @param notices receives a message for each assumption, forward fill and exclusion
   */
  public static Panel read(Path file, ReadOptions options, Consumer<String> notices) {
    return new Panel(PanelAligner.read(file, options, null, notices), options);
  }

  /** Finite values by row and series. The rows are numbered from 1. */
  public static Panel of(List<String> series, double[][] values) {
    if (series.isEmpty() || Set.copyOf(series).size() < series.size() || values.length == 0) {
      throw new InputException("a panel needs rows, and a distinct name for each series");
    }
    for (double[] row : values) {
      if (row.length != series.size()
          || !Arrays.stream(row).allMatch(x -> Math.abs(x) < AlignedPanel.MAX_MAGNITUDE)) {
        throw new InputException("each row of a panel needs a finite value for every series");
      }
    }
    double[][] copy = Arrays.stream(values).map(double[]::clone).toArray(double[][]::new);
    return new Panel(AlignedPanel.of("the panel", List.copyOf(series), copy), ReadOptions.DEFAULT);
  }

  public List<String> series() {
    return aligned.series();
  }

  /** The columns that drive the series, and are not forecast. */
  public List<String> exogenous() {
    return aligned.exogenous();
  }

  /** Whether the rows have times, and not just numbers from 1. */
  public boolean hasTimes() {
    return !aligned.timeColumns().isEmpty();
  }

  /** The time unit of a row, such as "week" or "month"; "row" where there is no such word. */
  public String rowName() {
    TimeGrid timeGrid = aligned.timeGrid();
    if (readOptions.consecutive() || timeGrid.kind() == TimestampColumn.Kind.NUMBER) {
      return "row";
    }
    return switch (timeGrid.unit()) {
      case FIXED -> UNIT_NAMES_BY_SECONDS.getOrDefault(timeGrid.step(), "row");
      case WORKDAYS -> "workday";
      case MONTHS -> UNIT_NAMES_BY_MONTHS.getOrDefault(timeGrid.step(), "row");
    };
  }

  public int rows() {
    return aligned.getRowCount();
  }

  /** A row's time: a number, or ISO 8601. */
  public String time(int row) {
    return aligned.formatTime(row);
  }

  public double value(int row, int series) {
    return aligned.values()[row][series];
  }

  public double getExogenousValue(int row, int exogenousIndex) {
    return aligned.exogenousValues()[row][exogenousIndex];
  }

  /** The name of the time column in {@link #writeCsv}; empty unless the panel {@link #hasTimes}. */
  public Optional<String> getTimeColumn() {
    List<String> names = aligned.timeColumns();
    return names.size() > 1 ? Optional.of("time") : names.stream().findFirst();
  }

  /** Writes the table as CSV, and leaves the stream open. */
  public void writeCsv(OutputStream out) throws IOException {
    List<String> time = getTimeColumn().stream().toList();
    List<String> header =
        Stream.of(time, series(), aligned.exogenous()).flatMap(List::stream).toList();
    CsvOutput.write(
        out, header, () -> IntStream.range(0, rows()).mapToObj(this::formatRow).iterator());
  }

  private List<String> formatRow(int row) {
    var cells = new ArrayList<String>();
    if (hasTimes()) {
      cells.add(time(row));
    }
    for (double[] values : List.of(aligned.values()[row], aligned.exogenousValues()[row])) {
      for (double value : values) {
        cells.add(Double.toString(value));
      }
    }
    return cells;
  }
}
