package tempograph.io.table;

import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn.Kind;
import tempograph.io.table.JsonRowParser.ListValue;
import tempograph.io.table.JsonRowParser.Row;

/**
 * JSON objects as rows: an array of them, or one after another as in JSON Lines. The first rows
 * determine the columns.
 */
public final class JsonTable extends TableReader {
  private final JsonRowParser parser;
  private final Queue<Row> bufferedRows = new ArrayDeque<>();
  private final List<String> columns;
  private final List<ColumnShape> shapes;
  private Row row = new Row(1, new Object[0]);
  private long rowIndex = -1;

  /** The column whose list element the accessors return, and that element. */
  private int selectedColumn = ABSENT;

  private @Nullable Object selectedElement;

  JsonTable(Path file, InputStream in) {
    super(file);
    parser = new JsonRowParser(file, in, List.of());
    for (Row next; bufferedRows.size() < SAMPLE_ROW_COUNT && (next = parser.parseRow()) != null; ) {
      bufferedRows.add(next);
    }
    if (bufferedRows.isEmpty()) {
      throw new InputException(file + " has no rows");
    }
    columns = parser.fixColumns();
    shapes = new ArrayList<>();
    while (shapes.size() < columns.size()) {
      shapes.add(detectShape(shapes.size()));
    }
  }

  /** A range of lines of {@code whole}. */
  private JsonTable(Path name, InputStream in, JsonTable whole) {
    super(name);
    parser = new JsonRowParser(name, in, whole.columns);
    columns = parser.fixColumns();
    shapes = whole.shapes;
  }

  private ColumnShape detectShape(int column) {
    return bufferedRows.stream()
        .map(sample -> sample.getValue(column))
        .filter(Objects::nonNull)
        .map(value ->
            value instanceof ListValue
                ? ColumnShape.LIST
                : value instanceof String ? ColumnShape.SCALAR : ColumnShape.OBJECT)
        .findFirst()
        .orElse(ColumnShape.SCALAR);
  }

  @Override
  public TableReader openPart(int index, int partCount) {
    return FileRange.openTable(
        Objects.requireNonNull(splittableSource),
        index,
        partCount,
        (name, in) -> new JsonTable(name, in, this));
  }

  @Override
  public List<String> columns() {
    return columns;
  }

  @Override
  void requestColumn(String name) {
    parser.requestColumn(name);
  }

  @Override
  public boolean next() {
    Row next = bufferedRows.isEmpty() ? parser.parseRow() : bufferedRows.remove();
    if (next != null) {
      row = next;
      rowIndex++;
      selectedColumn = ABSENT;
    }
    return next != null;
  }

  private @Nullable Object getCell(int column) {
    return column == selectedColumn ? selectedElement : row.getValue(column);
  }

  @Override
  public String cell(int column) {
    return switch (getCell(column)) {
      case null -> "";
      case String text -> TextUtils.strip(text);
      case Double number when !Double.isFinite(number) -> number.isNaN() ? "" : number.toString();
      case Double number -> Kind.NUMBER.formatTime(BigDecimal.valueOf(number));
      case Number integer -> integer.toString();
      default -> throw createNonScalarError(column);
    };
  }

  @Override
  public CellType getCellType(int column) {
    return getCell(column) instanceof Number ? CellType.NUMBER : CellType.TEXT;
  }

  @Override
  public double getValue(int column) {
    return getCell(column) instanceof Number number ? number.doubleValue() : Double.NaN;
  }

  @Override
  public ColumnShape getShape(int column) {
    return shapes.get(column);
  }

  @Override
  int selectElement(int column, int index) {
    return switch (row.getValue(column)) {
      case null -> 0;
      case ListValue list -> {
        selectedColumn = column;
        selectedElement = list.getElement(index);
        yield list.size();
      }
      default -> throw createNonListError(column);
    };
  }

  /** The current row's array in a column, with NaN for each element that is not a number. */
  public Optional<double[]> getNumbers(int column) {
    return row.getValue(column) instanceof ListValue list
        ? Optional.of(list.toNumbers())
        : Optional.empty();
  }

  @Override
  String getRowName() {
    return rowNamePrefix + rowIndex;
  }

  @Override
  public long line() {
    return row.line();
  }

  @Override
  public void close() {
    parser.close();
  }
}
