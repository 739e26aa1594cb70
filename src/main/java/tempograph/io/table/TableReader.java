package tempograph.io.table;

import java.io.InputStream;
import java.nio.file.Path;
import java.text.Normalizer;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.MemoryFiles;
import tempograph.io.TextUtils;

/**
 * A single-pass cursor over a delimited, JSON or Parquet file. Errors are {@link InputException}s.
 */
public abstract sealed class TableReader implements AutoCloseable
    permits CsvTable,
        DirectoryTable,
        ExplodedTable,
        JsonTable,
        MemoryTableReader,
        ParquetTable,
        PreviewTable {
  public static final int ABSENT = -1;

  /** The JVM's maximum array length. */
  public static final int MAX_ROW_COUNT = Integer.MAX_VALUE - 8;

  /** The number of rows that are searched for column names. */
  static final int SAMPLE_ROW_COUNT = 100;

  private static final int MAX_LISTED_COLUMNS = 25;
  private static final Pattern SPACING = Pattern.compile("[\\s_]+");

  final Path file;
  @Nullable CountingInputStream countingStream;

  /** The file, if {@link #openPart} can split it. */
  @Nullable TableFile splittableSource;

  /** The size of {@link #splittableSource} if it is text, or else 0. */
  long splittableBytes;

  /** Starts each {@link #getRowName}. */
  String rowNamePrefix = "";

  TableReader(Path file) {
    this.file = file;
  }

  /**
   * Opens a file, optionally gzipped, a directory of part files, or a {@link MemoryTable}.
   *
   * @param expectedColumns column names that distinguish the header from title rows; may be empty
   */
  public static TableReader open(Path file, List<String> expectedColumns) {
    Optional<MemoryTable> table = MemoryFiles.findContent(file, MemoryTable.class);
    if (table.isPresent()) {
      return new MemoryTableReader(file, table.get());
    }
    var source = new LocalFile(file);
    return source.isDirectory()
        ? DirectoryTable.of(source, expectedColumns)
        : TableFormats.openFile(source, expectedColumns);
  }

  /** As {@link #open(Path, List)}, for a stream. {@code file} names it in messages. */
  public static TableReader open(Path file, InputStream bytes, List<String> expectedColumns) {
    return TableFormats.openStream(file, bytes, null, expectedColumns);
  }

  /** The new capacity for a full array of length {@code size}. */
  public static int growCapacity(int size) {
    return (int) Math.min(size + size / 2L, MAX_ROW_COUNT);
  }

  public Path file() {
    return file;
  }

  /** The files that hold the rows. */
  public List<Path> getFiles() {
    return List.of(file);
  }

  /** The approximate fraction of rows read; 1 if unknown. */
  public double getFractionRead() {
    return countingStream == null ? 1 : countingStream.getFractionRead();
  }

  /** The size of the file if it is uncompressed delimited text or JSON Lines, and otherwise 0. */
  public long getSplittableBytes() {
    return splittableBytes;
  }

  /**
   * Opens one of {@code partCount} ranges of a splittable file. In a text file, line numbers are
   * relative to the range, and reading fails if a row crosses its end.
   */
  public TableReader openPart(int index, int partCount) {
    throw new UnsupportedOperationException(file + " cannot be split");
  }

  public abstract List<String> columns();

  /** Moves to the next row that is not empty; false at the end. */
  public abstract boolean next();

  /** The current row's text in a column, without surrounding space; empty when there is none. */
  public abstract String cell(int column);

  /** As {@link #cell}, but may return a view that is valid only until the next row. */
  public CharSequence chars(int column) {
    return cell(column);
  }

  /** The type of the current row's cell. In delimited text, all cells are text. */
  public CellType getCellType(int column) {
    return CellType.TEXT;
  }

  /** The current row's value in a column that is not text; NaN when there is none. */
  public double getValue(int column) {
    return Double.NaN;
  }

  /** Whether the current row's cell is a number or a time by its type, and so needs no parsing. */
  public boolean hasValue(int column) {
    return !Double.isNaN(getValue(column));
  }

  /** The time zone that the file records for a column of instants, or null. */
  public @Nullable ZoneId getZone(int column) {
    return null;
  }

  /** The UTC offset that {@code instant}, the current value of a column, is shown with. */
  public int getOffsetSeconds(int column, double instant) {
    return 0;
  }

  /** Announces that a column will be read. {@link #findColumn} does so too. */
  void requestColumn(String name) {
    // Only JSON skips the columns that are not requested.
  }

  public ColumnShape getShape(int column) {
    return ColumnShape.SCALAR;
  }

  /**
   * Makes the cell accessors of a list column return one element, which is blank past the end. Call
   * it before each access. Returns the length of the current row's list.
   */
  int selectElement(int column, int index) {
    throw createNonListError(column);
  }

  /** Identifies the current row of a table with list columns: its index, from 0. */
  String getRowName() {
    throw new UnsupportedOperationException(file + " has no list columns");
  }

  /** The line on which the current row starts, from 1. */
  public abstract long line();

  @Override
  public abstract void close();

  /** The index of the named column, or {@link #ABSENT}. Letter case and spacing need not match. */
  public int findColumn(String name) {
    List<String> columns = columns();
    int[] found =
        IntStream.range(0, columns.size()).filter(i -> columns.get(i).equals(name)).toArray();
    if (found.length == 0) {
      String key = key(name);
      found =
          IntStream.range(0, columns.size()).filter(i -> key(columns.get(i)).equals(key)).toArray();
    }
    if (found.length > 1) {
      throw new InputException(
          "%s has %d columns named '%s'; rename all but one".formatted(file, found.length, name));
    }
    if (found.length == 0) {
      return ABSENT;
    }
    requestColumn(columns.get(found[0]));
    return found[0];
  }

  /** As {@link #findColumn}, but a missing column is an error that suggests {@code option}. */
  public int require(String name, String option) {
    int column = findColumn(name);
    if (column == ABSENT) {
      List<String> listedNames =
          columns().stream().limit(MAX_LISTED_COLUMNS).map(TextUtils::excerpt).toList();
      throw new InputException(
          "%s has no column '%s'; choose one with %s.\nIts columns are: %s%s"
              .formatted(
                  file,
                  name,
                  option,
                  String.join(", ", listedNames),
                  columns().size() > listedNames.size() ? ", ..." : ""));
    }
    return column;
  }

  /** The indices of the named columns, all of which are required. */
  public int[] requireAll(String... names) {
    int[] found = Arrays.stream(names).mapToInt(this::findColumn).toArray();
    if (Arrays.stream(found).anyMatch(column -> column == ABSENT)) {
      throw new InputException(file + " needs the columns " + String.join(",", names));
    }
    return found;
  }

  /** Creates an exception that names the current row's file and line. */
  public InputException error(String message) {
    return error(line(), message);
  }

  /** Creates exceptions for the lines of a table, also after it is closed. */
  public interface ErrorFactory {
    InputException createError(long line, String message);
  }

  /** For a single file, the result does not keep the buffers of this reader reachable. */
  public ErrorFactory getErrorFactory() {
    Path path = file;
    String lineUnit = getLineUnit();
    return (line, message) -> createError(path, lineUnit, line, message);
  }

  InputException error(long line, String message) {
    return createError(file, getLineUnit(), line, message);
  }

  /** What {@link #line} counts, for messages. */
  String getLineUnit() {
    return "line";
  }

  static InputException createError(Path file, String lineUnit, long line, String message) {
    return new InputException("%s, %s %d: %s".formatted(file, lineUnit, line, message));
  }

  InputException createNonScalarError(int column) {
    return error("'" + columns().get(column) + "' should be one value, not a list or an object");
  }

  InputException createNonListError(int column) {
    return error("'" + columns().get(column) + "' should be a list, as in the first rows");
  }

  /** Returns a key that ignores letter case and spacing. */
  public static String key(String name) {
    if (isOneAsciiWord(name)) {
      return name.toLowerCase(Locale.ROOT);
    }
    String normalized = Normalizer.normalize(name, Normalizer.Form.NFKC).strip();
    return SPACING.matcher(normalized).replaceAll(" ").toLowerCase(Locale.ROOT);
  }

  private static boolean isOneAsciiWord(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (name.charAt(i) <= ' ' || name.charAt(i) == '_' || name.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }
}
