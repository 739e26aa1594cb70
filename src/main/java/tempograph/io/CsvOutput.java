package tempograph.io;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;

/** Writes UTF-8 CSV, and escapes cells that a spreadsheet would evaluate as formulas. */
public final class CsvOutput {
  private static final String FORMULA_PREFIXES = "=+-@\t\r";

  private CsvOutput() {}

  /** Writes the header and rows, and leaves the stream open. */
  public static void write(OutputStream out, List<String> header, Iterable<List<String>> rows)
      throws IOException {
    stream(out, header, rows::forEach);
  }

  /** As {@link #write}, for rows that {@code source} produces incrementally. */
  public static void stream(
      OutputStream out, List<String> header, Consumer<Consumer<List<String>>> source)
      throws IOException {
    CsvWriter writer = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
    Consumer<List<String>> sink =
        row -> {
          CsvWriter.CsvWriterRecord record = writer.writeRecord();
          for (String cell : row) {
            record.writeField(escapeFormula(cell));
          }
          record.endRecord();
        };
    sink.accept(header);
    source.accept(sink);
    writer.flush();
  }

  /** Removes the apostrophe with which {@link #write} escapes a formula. */
  public static String unescapeFormula(String cell) {
    return cell.startsWith("'") && escapeFormula(cell.substring(1)).equals(cell)
        ? cell.substring(1)
        : cell;
  }

  private static String escapeFormula(String cell) {
    boolean formula =
        !cell.isEmpty() && FORMULA_PREFIXES.indexOf(cell.charAt(0)) >= 0 && !isNegativeNumber(cell);
    return formula ? "'" + cell : cell;
  }

  private static boolean isNegativeNumber(String cell) {
    int end = TextUtils.findEndOfDigits(cell, 1);
    if (cell.charAt(0) != '-' || end == 1) {
      return false;
    }
    return TextUtils.isExponent(
        cell, cell.startsWith(".", end) ? TextUtils.findEndOfDigits(cell, end + 1) : end);
  }
}
