package tempograph.io;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tempograph.io.table.CellType;
import tempograph.io.table.TableReader;
import tools.jackson.core.io.NumberInput;

/**
 * Parses a column of numbers with a decimal point or comma and thousands separators. A value such
 * as {@code 1,234} is ambiguous; the column's other values determine the decimal mark.
 */
public final class NumberColumnParser {
  private static final Pattern PLAIN =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
  private static final Pattern GROUPED =
      Pattern.compile("[-+]?[1-9]\\d{0,2}([., '’])\\d{3}(?:\\1\\d{3})*(?:(?!\\1)([.,])\\d+)?");

  /** Missing-value markers of statistical offices. */
  private static final Set<String> MISSING_MARKERS =
      Set.of(".", "..", "...", ":", "?", "--", "–", "—");

  private static final Pattern UNIT = Pattern.compile("\\h?[\\p{Sc}%]\\h?");
  private static final Pattern PARENTHESIZED = Pattern.compile("^\\((.*)\\)$");
  private static final Pattern TRAILING_MINUS = Pattern.compile("^(\\d.*)-$");

  /**
   * Up to this many digits, significand and power of ten are exact, so the quotient rounds once.
   */
  private static final int EXACT_DIGITS = 15;

  /**
   * The decimal marks that a column's unambiguous values use.
   *
   * @param ambiguous whether any value is ambiguous
   */
  public record DecimalStyle(boolean point, boolean comma, boolean ambiguous) {
    public DecimalStyle merge(DecimalStyle other) {
      return new DecimalStyle(
          point || other.point, comma || other.comma, ambiguous || other.ambiguous);
    }
  }

  private TableReader table;
  private double[] values = new double[16];
  private int size;
  private int nextIndex;
  private boolean decimalPoint;
  private boolean decimalComma;
  private final BitSet ambiguousPointRows = new BitSet();
  private final BitSet ambiguousCommaRows = new BitSet();
  private @Nullable InputException ambiguityError;

  public NumberColumnParser(TableReader table) {
    this.table = table;
  }

  /** Continues with the rows of another table. */
  public void setTable(TableReader nextTable) {
    table = nextTable;
  }

  /** The value that was added last, before thousands separators are resolved; NaN if none was. */
  public double getLastValue() {
    return size == 0 ? Double.NaN : values[size - 1];
  }

  /** Adds a cell of the table's current row; false, and nothing added, if it is not a number. */
  public boolean add(CharSequence cell) {
    return add(parseNumber(cell));
  }

  boolean add(double value) {
    if (!Double.isFinite(value)) {
      return false;
    }
    append(value);
    return true;
  }

  /**
   * Adds the table's current cell, which may be a currency amount, at index {@code row}. Skipped
   * indices become NaN. Returns false, and adds nothing, if the cell is not a number.
   */
  public boolean addAmount(int column, int row) {
    nextIndex = row;
    double value;
    if (table.getCellType(column) == CellType.NUMBER) {
      value = table.getValue(column);
    } else {
      CharSequence cell = table.chars(column);
      value = parseNumber(cell);
      value =
          Double.isFinite(value) || !TextUtils.hasDigit(cell)
              ? value
              : parseNumber(bare(cell.toString()));
    }
    return add(value);
  }

  /** Whether a cell is empty or a missing-value marker. */
  public static boolean isBlank(CharSequence cell) {
    return TextUtils.isMissing(cell)
        || (cell.length() <= 3 && MISSING_MARKERS.contains(cell.toString()));
  }

  /** Removes a currency or percent sign, and rewrites {@code (5)} and {@code 5-} as {@code -5}. */
  public static String bare(String cell) {
    String amount = UNIT.matcher(cell).replaceFirst("");
    return TRAILING_MINUS
        .matcher(PARENTHESIZED.matcher(amount).replaceFirst("-$1"))
        .replaceFirst("-$1");
  }

  public boolean isEmpty() {
    return size == 0;
  }

  private void append(double value) {
    if (nextIndex >= values.length) {
      values = Arrays.copyOf(values, TableReader.growCapacity(nextIndex));
    }
    while (size < nextIndex) {
      values[size++] = Double.NaN;
    }
    values[size++] = value;
    nextIndex = size;
  }

  /** Fast path for digits with an optional minus sign, decimal mark and exponent. */
  private double parseNumber(CharSequence cell) {
    int length = cell.length();
    int first = length > 0 && cell.charAt(0) == '-' ? 1 : 0;
    int markIndex = -1;
    int end = first;
    long significand = 0;
    for (; end < length; end++) {
      char c = cell.charAt(end);
      if (TextUtils.isDigit(c)) {
        significand = 10 * significand + (c - '0');
      } else if (markIndex < 0 && end > first && (c == '.' || c == ',')) {
        markIndex = end;
      } else {
        break;
      }
    }
    if (end == first || !TextUtils.isExponent(cell, end)) {
      return TextUtils.hasDigit(cell) ? parseGeneralNumber(cell.toString()) : Double.NaN;
    }
    if (markIndex >= 0 && end == length) {
      inferDecimalMark(cell, first, markIndex);
    }
    if (end < length || end - first > EXACT_DIGITS) {
      return NumberInput.parseDouble(cell.toString().replace(',', '.'), true);
    }
    double value =
        (double) significand / TextUtils.POWERS_OF_TEN[markIndex < 0 ? 0 : end - markIndex - 1];
    return first == 0 ? value : -value;
  }

  /** A single mark is the decimal mark, unless its position also fits a thousands separator. */
  private void inferDecimalMark(CharSequence cell, int first, int markIndex) {
    boolean comma = cell.charAt(markIndex) == ',';
    if (markIndex != cell.length() - 4 || markIndex - first > 3 || cell.charAt(first) == '0') {
      recordDecimalMark(comma);
      return;
    }
    (comma ? ambiguousCommaRows : ambiguousPointRows).set(nextIndex);
    if (ambiguityError == null) {
      String messageSuffix =
          "' can be a decimal or a number of thousands, and the column does not settle it;"
              + " save it with decimal points and no thousands separators";
      ambiguityError = table.error("'" + cell + messageSuffix);
    }
  }

  private double parseGeneralNumber(String cell) {
    String text = Normalizer.normalize(cell, Normalizer.Form.NFKC).replace('−', '-');
    if (!text.equals(cell) || (text.startsWith("+") && TextUtils.findEndOfDigits(text, 1) > 1)) {
      return parseNumber(text.startsWith("+") ? text.substring(1) : text);
    }
    Matcher grouped = GROUPED.matcher(text);
    if (grouped.matches()) {
      String thousands = grouped.group(1);
      if (grouped.group(2) != null) {
        recordDecimalMark(grouped.group(2).equals(","));
      } else if (".,".contains(thousands)) {
        recordDecimalMark(thousands.equals("."));
      }
      text = text.replace(thousands, "");
    }
    text = text.replace(',', '.');
    return PLAIN.matcher(text).matches() ? NumberInput.parseDouble(text, true) : Double.NaN;
  }

  private void recordDecimalMark(boolean comma) {
    decimalComma |= comma;
    decimalPoint |= !comma;
  }

  public DecimalStyle getDecimalStyle() {
    return new DecimalStyle(decimalPoint, decimalComma, ambiguityError != null);
  }

  /** Merges the decimal marks found in other parts of the same column. */
  public void recordDecimalMark(DecimalStyle other) {
    decimalPoint |= other.point;
    decimalComma |= other.comma;
  }

  /** If all {@code columns} agree on one decimal mark, applies it to the ambiguous ones. */
  public static void resolveSharedFormat(List<NumberColumnParser> columns) {
    boolean point = columns.stream().anyMatch(column -> column.decimalPoint);
    boolean comma = columns.stream().anyMatch(column -> column.decimalComma);
    if (point != comma) {
      columns.forEach(column -> column.recordDecimalMark(comma));
    }
  }

  /** The column's values. Call it once, after the last row. */
  public double[] finish() {
    return finish(size);
  }

  /** As {@link #finish()}, padded with NaN to length {@code rowCount}. */
  public double[] finish(int rowCount) {
    boolean unresolved = decimalPoint == decimalComma;
    if (ambiguityError != null && unresolved && (decimalComma || !ambiguousCommaRows.isEmpty())) {
      throw ambiguityError;
    }
    BitSet thousands = decimalComma ? ambiguousPointRows : ambiguousCommaRows;
    thousands.stream().forEach(row -> values[row] = Math.rint(values[row] * 1000));
    values = Arrays.copyOf(values, rowCount);
    Arrays.fill(values, size, rowCount, Double.NaN);
    return values;
  }
}
