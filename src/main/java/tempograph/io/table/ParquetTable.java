package tempograph.io.table;

import dev.hardwood.HardwoodContext;
import dev.hardwood.InputFile;
import dev.hardwood.reader.ColumnReader;
import dev.hardwood.reader.ParquetFileReader;
import dev.hardwood.schema.ColumnSchema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/** A Parquet file, or a range of its rows. Columns are decoded on demand. */
final class ParquetTable extends TableReader {
  private static final int BATCH_SIZE = 8192;

  /** A strong reference: a garbage-collected logger loses its level. */
  private static final Logger LIBRARY_LOG = Logger.getLogger("dev.hardwood");

  /** Shared, since a directory may have thousands of small files. Its threads are daemons. */
  private static final HardwoodContext CONTEXT = HardwoodContext.create();

  static {
    // Suppresses Hardwood's log messages about its decoder selection.
    LIBRARY_LOG.setLevel(Level.SEVERE);
  }

  private final ParquetFileReader reader;
  private final ParquetSchema schema;
  private final @Nullable ParquetColumn[] openColumns;
  private final long startRow;
  private final long endRow;
  private long row;

  private ParquetTable(Path file, InputFile input, int partIndex, int partCount) {
    super(file);
    try {
      reader = ParquetFileReader.open(input, CONTEXT);
    } catch (IOException | RuntimeException e) {
      throw createReadError("", e);
    }
    schema = new ParquetSchema(reader.getFileSchema());
    openColumns = new ParquetColumn[schema.names.size()];
    long rowCount = reader.getFileMetaData().numRows();
    startRow = rowCount * partIndex / partCount;
    endRow = rowCount * (partIndex + 1) / partCount;
    row = startRow - 1;
  }

  /** Returns the supertype, so that the verifier does not load Hardwood's classes eagerly. */
  static TableReader of(TableFile source) {
    return of(source, 0, 1);
  }

  private static TableReader of(TableFile source, int partIndex, int partCount) {
    InputFile input =
        source instanceof LocalFile ? InputFile.of(source.path()) : new ParquetInput(source);
    var table = new ParquetTable(source.path(), input, partIndex, partCount);
    table.splittableSource = source;
    return table;
  }

  static TableReader of(Path file, byte[] content) {
    return new ParquetTable(file, InputFile.of(ByteBuffer.wrap(content)), 0, 1);
  }

  @Override
  public TableReader openPart(int index, int partCount) {
    return of(Objects.requireNonNull(splittableSource), index, partCount);
  }

  private InputException createReadError(String location, Throwable cause) {
    String reason = Objects.requireNonNullElse(cause.getMessage(), "it is damaged");
    return new InputException(
        "%s cannot be read as Parquet (%s%s); write it again, with snappy, zstd or gzip"
            .formatted(file, location, TextUtils.excerpt(reason.replaceFirst("^\\[.*?] ", ""))),
        cause);
  }

  /** As {@link #createReadError}, and names the codec, which may be the cause. */
  private InputException createColumnError(int column, Throwable cause) {
    int index = schema.leaves.get(column).columnIndex();
    List<String> codecs =
        reader.getFileMetaData().rowGroups().stream()
            .map(group -> group.columns().get(index).metaData().codec().name())
            .distinct()
            .toList();
    String location =
        "column '%s', codec %s: ".formatted(schema.names.get(column), String.join(", ", codecs));
    return createReadError(location, cause);
  }

  @Override
  public double getFractionRead() {
    return (double) (row + 1 - startRow) / (double) (endRow - startRow);
  }

  @Override
  public List<String> columns() {
    return schema.names;
  }

  @Override
  public boolean next() {
    if (row + 1 == endRow) {
      return false;
    }
    row++;
    return true;
  }

  /** Returns a column positioned at the current row. */
  private ParquetColumn seekRow(int column) {
    try {
      ParquetColumn cursor = openColumns[column];
      if (cursor == null) {
        cursor = openColumn(column);
        openColumns[column] = cursor;
      }
      cursor.moveTo(row - startRow);
      return cursor;
    } catch (IOException | RuntimeException e) {
      throw createColumnError(column, e);
    }
  }

  private ParquetColumn seekValue(int column) {
    ParquetColumn cursor = seekRow(column);
    if (cursor.isAtWholeList()) {
      throw createNonScalarError(column);
    }
    return cursor;
  }

  private ParquetColumn openColumn(int column) throws IOException {
    ColumnSchema leaf = schema.leaves.get(column);
    long durationTicksPerSecond =
        ParquetDurations.findTicksPerSecond(
            schema.names.get(column), leaf, reader.getFileMetaData().keyValueMetadata());
    var builder = reader.buildColumnReader(leaf.columnIndex()).batchSize(BATCH_SIZE);
    boolean isRange = endRow - startRow < reader.getFileMetaData().numRows();
    ColumnReader values =
        (isRange ? builder.skip(startRow).head(endRow - startRow) : builder).build();
    return new ParquetColumn(
        values, leaf, durationTicksPerSecond, findPandasColumn(column).findPeriodDecoder());
  }

  private PandasColumn findPandasColumn(int column) {
    return PandasColumn.find(schema.names.get(column), reader.getFileMetaData().keyValueMetadata());
  }

  @Override
  public @Nullable ZoneId getZone(int column) {
    return findPandasColumn(column).findZone();
  }

  @Override
  public String cell(int column) {
    return seekValue(column).getText();
  }

  @Override
  public CharSequence chars(int column) {
    return seekValue(column).getTextView();
  }

  @Override
  public CellType getCellType(int column) {
    return seekValue(column).type;
  }

  @Override
  public double getValue(int column) {
    return seekValue(column).getValue();
  }

  @Override
  public ColumnShape getShape(int column) {
    return schema.leaves.get(column).maxRepetitionLevel() > 0
        ? ColumnShape.LIST
        : ColumnShape.SCALAR;
  }

  @Override
  int selectElement(int column, int index) {
    if (getShape(column) != ColumnShape.LIST) {
      throw createNonListError(column);
    }
    return seekRow(column).selectElement(index);
  }

  @Override
  String getRowName() {
    return rowNamePrefix + row;
  }

  @Override
  public long line() {
    return row + 1;
  }

  @Override
  String getLineUnit() {
    return "row";
  }

  @Override
  public void close() {
    try (reader) {
      for (ParquetColumn column : openColumns) {
        if (column != null) {
          column.close();
        }
      }
    } catch (IOException e) {
      throw InputException.unreadable(file, e);
    }
  }
}
