package tempograph.io.table;

import de.siegmar.fastcsv.writer.CsvWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import tempograph.io.InputException;

/** Reads one sheet of an .xlsx workbook as delimited text, which gives it the same checks. */
final class Workbooks {
  /** A sheet with fewer rows of numbers or dates may be a cover sheet. */
  private static final int MIN_TABLE_ROWS = 10;

  private Workbooks() {}

  static byte[] convertToCsv(Path name, InputStream in) {
    var bytes = new ByteArrayOutputStream();
    try (var workbook = new ReadableWorkbook(in, new ReadingOptions(true, false));
        CsvWriter writer = CsvWriter.builder().build(bytes)) {
      selectSheet(name, workbook).forEachRecord(writer::writeRecord);
    } catch (InputException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new InputException(
          name + ": neither a text table nor an .xlsx workbook; export it as CSV", e);
    }
    return bytes.toByteArray();
  }

  /** Returns the only visible sheet with {@link #MIN_TABLE_ROWS}, or else the longest. */
  private static SheetGrid selectSheet(Path name, ReadableWorkbook workbook) throws IOException {
    var selected = new SheetGrid();
    String tableSheetName = null;
    for (Sheet sheet : workbook.getSheets().toList()) {
      if (sheet.getVisibility() != SheetVisibility.VISIBLE) {
        continue;
      }
      SheetGrid grid = readSheet(sheet);
      if (grid.countNumericRows() >= MIN_TABLE_ROWS) {
        if (tableSheetName != null) {
          throw new InputException(
              "%s: the sheets '%s' and '%s' both hold a table; hide the sheets that are not to be read"
                  .formatted(name, tableSheetName, sheet.getName()));
        }
        tableSheetName = sheet.getName();
        selected = grid;
      } else if (tableSheetName == null && grid.countFilledRows() > selected.countFilledRows()) {
        selected = grid;
      }
    }
    return selected;
  }

  private static SheetGrid readSheet(Sheet sheet) throws IOException {
    var grid = new SheetGrid();
    var formatter = new SheetCellFormatter();
    try (Stream<Row> rows = sheet.openStream()) {
      rows.forEachOrdered(row ->
          grid.addRow(
              row.getRowNum(),
              IntStream.range(0, row.getCellCount())
                  .mapToObj(
                      column -> row.getOptionalCell(column).map(formatter::formatCell).orElse(""))
                  .toList(),
              row.stream()
                  .anyMatch(cell -> cell != null && cell.getValue() instanceof BigDecimal)));
    }
    return grid;
  }
}
