package tempograph.io.table;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/**
 * The rows of several part files, with the columns of the first. Columns are matched by name, and
 * each partition key is a column. Line numbers continue from one part to the next.
 */
final class DirectoryTable extends TableReader {
  private static final int UNRESOLVED = -2;

  /** The columns of the first part, and that part's name. */
  record Header(List<String> columns, List<ColumnShape> shapes, String partName) {
    static Header of(PartFile part, TableReader table) {
      var columns = new ArrayList<>(table.columns());
      part.parsePartitionValues().keySet().stream()
          .filter(name -> table.findColumn(name) == ABSENT)
          .forEach(columns::add);
      List<ColumnShape> shapes =
          IntStream.range(0, columns.size())
              .mapToObj(column ->
                  column < table.columns().size() ? table.getShape(column) : ColumnShape.SCALAR)
              .toList();
      return new Header(List.copyOf(columns), shapes, part.relativeName());
    }
  }

  private record PartLocation(Path file, String lineUnit) {}

  private final Header header;
  private final List<PartFile> parts;
  private final Function<PartFile, TableReader> opener;
  private final Set<String> requestedNames = new LinkedHashSet<>();
  private final Set<String> absentNames = new LinkedHashSet<>();
  private final TreeMap<Long, PartLocation> locationsByLineOffset = new TreeMap<>();

  /** Each column's index in the current part; {@link #ABSENT} for a partition key. */
  private final int[] partColumns;

  private TableReader part;
  private Map<String, String> partition = Map.of();
  private int partIndex;
  private long lineOffset;
  private long finishedBytes;

  /** {@code first} is the open table of the first of {@code parts}; {@code opener} opens others. */
  DirectoryTable(
      Path directory,
      Header header,
      List<PartFile> parts,
      TableReader first,
      Function<PartFile, TableReader> opener) {
    super(directory);
    this.header = header;
    this.parts = parts;
    this.opener = opener;
    partColumns = new int[header.columns.size()];
    part = first;
    startPart();
  }

  static TableReader of(TableFile directory, List<String> expectedColumns) {
    List<PartFile> parts = DirectoryListing.listParts(directory);
    Function<PartFile, TableReader> opener =
        part -> TableFormats.openFile(part.file(), expectedColumns);
    TableReader first = opener.apply(parts.getFirst());
    return new DirectoryTable(
        directory.path(), Header.of(parts.getFirst(), first), parts, first, opener);
  }

  private void startPart() {
    partition = parts.get(partIndex).parsePartitionValues();
    Arrays.fill(partColumns, UNRESOLVED);
    locationsByLineOffset.put(lineOffset, new PartLocation(part.file, part.getLineUnit()));
    requestedNames.forEach(part::requestColumn);
    absentNames.forEach(this::checkAbsentFromPart);
  }

  @Override
  public List<String> columns() {
    return header.columns;
  }

  @Override
  void requestColumn(String name) {
    requestedNames.add(name);
    part.requestColumn(name);
  }

  @Override
  public int findColumn(String name) {
    int column = super.findColumn(name);
    if (column == ABSENT && absentNames.add(name)) {
      checkAbsentFromPart(name);
    }
    return column;
  }

  /** An optional column, such as the sequence, must not be ignored because one part lacks it. */
  private void checkAbsentFromPart(String name) {
    if (part.findColumn(name) != ABSENT
        || partition.keySet().stream().anyMatch(other -> key(other).equals(key(name)))) {
      throw createMissingColumnError(header.partName, name, part.file);
    }
  }

  private static InputException createMissingColumnError(Object part, String name, Object other) {
    return new InputException(
        "%s lacks the column '%s', which %s has; keep one table in a directory"
            .formatted(part, TextUtils.excerpt(name), other));
  }

  @Override
  public boolean next() {
    while (!part.next()) {
      if (partIndex + 1 == parts.size()) {
        return false;
      }
      lineOffset += part.line();
      finishedBytes += parts.get(partIndex).size();
      part.close();
      part = opener.apply(parts.get(++partIndex));
      startPart();
    }
    return true;
  }

  private int resolveColumn(int column) {
    if (partColumns[column] == UNRESOLVED) {
      String name = header.columns.get(column);
      List<String> partNames = part.columns();
      // The position distinguishes columns that have the same name.
      boolean hasSameIndex = column < partNames.size() && partNames.get(column).equals(name);
      int partColumn = hasSameIndex ? column : part.findColumn(name);
      if (partColumn == ABSENT && !partition.containsKey(name)) {
        throw createMissingColumnError(part.file, name, header.partName);
      }
      partColumns[column] = partColumn;
    }
    return partColumns[column];
  }

  @Override
  public String cell(int column) {
    int partColumn = resolveColumn(column);
    return partColumn == ABSENT
        ? Objects.requireNonNull(partition.get(header.columns.get(column)))
        : part.cell(partColumn);
  }

  @Override
  public CharSequence chars(int column) {
    int partColumn = resolveColumn(column);
    return partColumn == ABSENT ? cell(column) : part.chars(partColumn);
  }

  @Override
  public CellType getCellType(int column) {
    int partColumn = resolveColumn(column);
    return partColumn == ABSENT ? CellType.TEXT : part.getCellType(partColumn);
  }

  @Override
  public double getValue(int column) {
    int partColumn = resolveColumn(column);
    return partColumn == ABSENT ? Double.NaN : part.getValue(partColumn);
  }

  @Override
  public ColumnShape getShape(int column) {
    return header.shapes.get(column);
  }

  @Override
  int selectElement(int column, int index) {
    int partColumn = resolveColumn(column);
    return partColumn == ABSENT ? 0 : part.selectElement(partColumn, index);
  }

  @Override
  String getRowName() {
    return parts.get(partIndex).rowNamePrefix() + part.getRowName();
  }

  @Override
  public List<Path> getFiles() {
    return parts.stream().map(each -> each.file().path()).toList();
  }

  @Override
  public double getFractionRead() {
    // Parts may differ in compression, so unopened parts are not extrapolated.
    double size = (double) parts.get(partIndex).size();
    return ((double) finishedBytes + size * part.getFractionRead())
        / ((double) finishedBytes + size);
  }

  @Override
  public long line() {
    return lineOffset + part.line();
  }

  @Override
  public ErrorFactory getErrorFactory() {
    return this::error;
  }

  @Override
  InputException error(long line, String message) {
    Map.Entry<Long, PartLocation> entry =
        Objects.requireNonNull(locationsByLineOffset.floorEntry(Math.max(0, line - 1)));
    PartLocation location = entry.getValue();
    return createError(location.file, location.lineUnit, line - entry.getKey(), message);
  }

  @Override
  public void close() {
    part.close();
  }
}
