package tempograph.io.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;

/** Selects a file's reader by its first bytes, whatever its name. */
final class TableFormats {
  static final String PARQUET_MAGIC = "PAR1";

  private static final String COMPOUND_FILE_MAGIC = "\u00d0\u00cf\u0011\u00e0";
  private static final int SAMPLE_BYTES = 1 << 19;
  private static final Pattern JSON_START =
      Pattern.compile("(ï»¿)?\\s*(//[^\\n]*+\\s*){0,100}(\\[\\s*]|\\[?\\s*\\{)");
  private static final Pattern JSON_LINES_START = Pattern.compile("(ï»¿)?\\{[^\\n]*}\\r?\\n");

  private TableFormats() {}

  static TableReader openFile(TableFile file, List<String> expectedColumns) {
    try {
      long size = file.getSize();
      InputStream in = file.openAt(0);
      return size < 0
          ? openStream(file.path(), in, null, expectedColumns)
          : openStream(file.path(), new CountingInputStream(in, size), file, expectedColumns);
    } catch (IOException e) {
      throw InputException.unreadable(file.path(), e);
    }
  }

  /** {@code source} gives random access to the same bytes, or is null. */
  static TableReader openStream(
      Path name, InputStream bytes, @Nullable TableFile source, List<String> expectedColumns) {
    try {
      InputStream raw = new BufferedInputStream(bytes);
      InputStream in = raw;
      try {
        in = decompress(raw);
        TableFile seekable = in instanceof GzipStream ? null : source;
        boolean startsWithPage = peekText(in, 5).equals(PARQUET_MAGIC + "\u0015");
        String sample = startsWithPage ? "" : peekText(in, SAMPLE_BYTES);
        if (startsWithPage
            || (sample.startsWith(PARQUET_MAGIC) && sample.endsWith(PARQUET_MAGIC))) {
          // Parquet needs random access to its footer, so a stream is buffered in memory.
          TableReader table =
              seekable == null
                  ? ParquetTable.of(name, in.readAllBytes())
                  : ParquetTable.of(seekable);
          in.close();
          return table;
        }
        if (sample.startsWith("PK\u0003\u0004")) {
          byte[] text = Workbooks.convertToCsv(name, in);
          in.close();
          return openStream(name, new ByteArrayInputStream(text), null, expectedColumns);
        }
        if (sample.startsWith(COMPOUND_FILE_MAGIC)) {
          throw new InputException(
              name
                  + " is an .xls or encrypted workbook; save it as .xlsx without a password, or as"
                  + " CSV");
        }
        boolean isJson = JSON_START.matcher(sample).lookingAt();
        TableReader table =
            isJson
                ? new JsonTable(name, in)
                : new CsvTable(name, in, sample.getBytes(ISO_8859_1), expectedColumns);
        table.countingStream = bytes instanceof CountingInputStream counting ? counting : null;
        // UTF-16 and UTF-32 have zero bytes, and a line feed of more than one byte. A range of
        // JSON Lines lacks the row indices that name the sequences of list columns.
        boolean hasIndependentLines =
            isJson
                ? JSON_LINES_START.matcher(sample).lookingAt() && !hasList(table, expectedColumns)
                : sample.indexOf(0) < 0;
        if (seekable != null && hasIndependentLines) {
          table.splittableSource = seekable;
          table.splittableBytes = seekable.getSize();
        }
        return table;
      } catch (IOException | RuntimeException e) {
        in.close();
        throw e;
      }
    } catch (IOException e) {
      throw InputException.unreadable(name, e);
    }
  }

  private static boolean hasList(TableReader table, List<String> names) {
    return names.stream()
        .map(table::findColumn)
        .anyMatch(
            column -> column != TableReader.ABSENT && table.getShape(column) == ColumnShape.LIST);
  }

  private static final class GzipStream extends BufferedInputStream {
    GzipStream(InputStream compressed) throws IOException {
      super(new GZIPInputStream(compressed, 1 << 16));
    }
  }

  /** Returns {@code in}, which must support marks, or its content if it is gzipped. */
  static InputStream decompress(InputStream in) throws IOException {
    return peekText(in, 2).equals("\u001f\u008b") ? new GzipStream(in) : in;
  }

  /** Returns the next bytes as Latin-1 text, without consuming them. */
  static String peekText(InputStream in, int byteCount) throws IOException {
    in.mark(byteCount);
    String sample = new String(in.readNBytes(byteCount), ISO_8859_1);
    in.reset();
    return sample;
  }
}
