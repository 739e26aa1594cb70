package tempograph.io.table;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;

/**
 * Delimited text with a header row. While the caller reads one batch of rows, another thread
 * decompresses and tokenizes the next.
 */
final class CsvTable extends TableReader {
  /** Parsed rows, and the error that followed them, if any. */
  private record Batch(CsvRows rows, @Nullable InputException error) {}

  private final InputStream in;
  private final CsvDialect dialect;
  private final CsvRows.Collector collector = new CsvRows.Collector();
  private final Iterator<CsvRows> parser;
  private final List<String> columns;
  private final CellView[] views;
  private CsvRows rows = new CsvRows();
  private @Nullable InputException error;
  private @Nullable CompletableFuture<Batch> nextBatch;
  private int row = -1;

  CsvTable(Path file, InputStream in, byte[] sample, List<String> expectedColumns) {
    this(file, in, CsvDialect.detectDialect(sample, expectedColumns), null);
  }

  /** With {@code knownColumns}, the stream has no header. */
  private CsvTable(
      Path file, InputStream in, CsvDialect dialect, @Nullable List<String> knownColumns) {
    super(file);
    this.in = in;
    this.dialect = dialect;
    parser = dialect.createReader(collector, in, knownColumns == null).iterator();
    nextBatch = CompletableFuture.completedFuture(parseBatch(new CsvRows()));
    for (int skipped = 0; knownColumns == null && skipped <= dialect.headerRow(); skipped++) {
      if (!advanceRow()) {
        throw new InputException(file + " is empty");
      }
    }
    columns = knownColumns == null ? rows.getCells(row) : knownColumns;
    views = new CellView[columns.size()];
    Arrays.setAll(views, _ -> new CellView());
  }

  @Override
  public TableReader openPart(int index, int partCount) {
    return FileRange.openTable(
        Objects.requireNonNull(splittableSource),
        index,
        partCount,
        (name, range) -> new CsvTable(name, range, dialect, index == 0 ? null : columns));
  }

  @Override
  public List<String> columns() {
    return columns;
  }

  @Override
  public boolean next() {
    while (advanceRow()) {
      if (rows.getWidth(row) > columns.size()) {
        throw error(
            "%d values under %d column names; put quotes around a value that holds the separator"
                .formatted(rows.getWidth(row), columns.size()));
      }
      // Concatenated files repeat their header.
      if (!rows.mayStartWith(row, columns.getFirst()) || !rows.getCells(row).equals(columns)) {
        return true;
      }
    }
    return false;
  }

  private boolean advanceRow() {
    while (row + 1 == rows.size()) {
      if (error != null) {
        throw error;
      }
      if (nextBatch == null) {
        return false;
      }
      Batch batch = awaitBatch(nextBatch);
      CsvRows reusableRows = rows;
      rows = batch.rows;
      error = batch.error;
      row = -1;
      boolean hasMore = error == null && rows.isFull();
      nextBatch =
          hasMore
              ? CompletableFuture.supplyAsync(
                  () -> parseBatch(reusableRows), Thread::startVirtualThread)
              : null;
    }
    row++;
    return true;
  }

  private static Batch awaitBatch(CompletableFuture<Batch> batch) {
    try {
      return batch.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e;
    }
  }

  private Batch parseBatch(CsvRows batch) {
    batch.clear();
    collector.batch = batch;
    try {
      while (!batch.isFull() && parser.hasNext()) {
        parser.next();
      }
      return new Batch(batch, null);
    } catch (UncheckedIOException e) {
      return new Batch(
          batch, InputException.unreadable(file, Objects.requireNonNull(e.getCause())));
    } catch (CsvParseException e) {
      String cause = "a quote is not closed, or text follows its closing quote";
      return new Batch(batch, error(collector.getLineNumber(), cause));
    }
  }

  @Override
  public String cell(int column) {
    return rows.getCell(row, column);
  }

  @Override
  public CharSequence chars(int column) {
    return rows.viewCell(row, column, views[column]);
  }

  @Override
  public long line() {
    return row < 0 ? collector.getLineNumber() : rows.getLineNumber(row);
  }

  /** Closes the stream rather than the parser, which may be blocked on a pipe. */
  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw InputException.unreadable(file, e);
    }
  }
}
