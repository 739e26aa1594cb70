package tempograph.io.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The format of a delimited file.
 *
 * @param padded whether there is a space between a separator and a quote
 * @param headerRow the number of non-empty rows before the header
 */
record CsvDialect(char separator, boolean padded, int headerRow) {
  private static final char[] SEPARATORS = {',', ';', '\t', '|'};

  private record Candidate(
      CsvDialect dialect, long matchCount, long widthScore, long consistentRowCount) {}

  /**
   * Detects the separator and header row. Prefers the row with the most {@code expectedColumns}
   * names, and then the first row that is as wide as the median row.
   */
  static CsvDialect detectDialect(byte[] sample, List<String> expectedColumns) {
    List<String> keys = expectedColumns.stream().map(TableReader::key).toList();
    String text = new String(sample, ISO_8859_1);
    var candidates = new ArrayList<Candidate>();
    for (char separator : SEPARATORS) {
      if (separator != ',' && text.indexOf(separator) < 0) {
        continue;
      }
      boolean padded = text.contains(separator + " \"") || text.contains("\" " + separator);
      List<List<String>> rows = new CsvDialect(separator, padded, 0).parseFirstRows(sample);
      if (rows.isEmpty()) {
        continue;
      }
      int medianWidth = rows.stream().mapToInt(List::size).sorted().toArray()[rows.size() / 2];
      long consistentRowCount =
          medianWidth < 2 ? 0 : rows.stream().filter(row -> row.size() == medianWidth).count();
      for (int row = 0; row < rows.size(); row++) {
        List<String> cells = rows.get(row);
        // A table's index column has no name, as pandas and R write it.
        long namedColumnCount = 1 + cells.stream().skip(1).filter(cell -> !cell.isEmpty()).count();
        long matchCount =
            keys.isEmpty()
                ? 0
                : cells.stream().map(TableReader::key).distinct().filter(keys::contains).count();
        var dialect = new CsvDialect(separator, padded, row);
        candidates.add(
            new Candidate(
                dialect, matchCount, namedColumnCount >= medianWidth ? 1 : 0, consistentRowCount));
      }
    }
    // On ties, max keeps the first candidate.
    return candidates.stream()
        .max(
            Comparator.comparingLong(Candidate::matchCount)
                .thenComparingLong(Candidate::widthScore)
                .thenComparingLong(Candidate::consistentRowCount)
                .thenComparing(candidate -> candidate.dialect.separator != ','))
        .map(Candidate::dialect)
        .orElse(new CsvDialect(',', false, 0));
  }

  /** {@code atFileStart} enables byte-order mark detection; elsewhere U+FEFF is cell text. */
  CsvReader<CsvRows> createReader(
      CsvRows.Collector collector, InputStream in, boolean atFileStart) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .trimWhitespacesAroundQuotes(padded)
        .detectBomHeader(atFileStart)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .build(collector, in);
  }

  private List<List<String>> parseFirstRows(byte[] sample) {
    var collector = new CsvRows.Collector();
    CsvRows rows = collector.batch;
    Iterator<CsvRows> parser =
        createReader(collector, new ByteArrayInputStream(sample), true).iterator();
    try {
      while (rows.size() < TableReader.SAMPLE_ROW_COUNT && parser.hasNext()) {
        parser.next();
      }
    } catch (CsvParseException _) {
      // The sample ends inside a quote, or the separator is wrong. Use the rows parsed so far.
    }
    return IntStream.range(0, rows.size()).mapToObj(rows::getCells).toList();
  }
}
