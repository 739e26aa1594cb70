package tempograph.io.table;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;

/** Converts the cells of one worksheet to text, row by row. */
final class SheetCellFormatter {
  /** The literal text, colours and locales of a number format. */
  private static final Pattern FORMAT_LITERALS = Pattern.compile("\"[^\"]*\"|\\[[^]]*]|[\\\\_*].");

  private static final Pattern DATE_FIELD = Pattern.compile("(?i)[dyhm]");

  /** A format such as {@code [h]:mm} shows a duration, which stays a number of days. */
  private static final Pattern ELAPSED_FIELD = Pattern.compile("(?i)\\[(h+|m+|s+)]");

  private static final Pattern ERROR_VALUE = Pattern.compile("#(N/A|[A-Z/0]+[!?])");

  /** The built-in formats from 14 to 22 are dates and times. */
  private static final int FIRST_DATE_FORMAT = 14, LAST_DATE_FORMAT = 22;

  /** A number without a date format is a date if it is this close to its column's last date. */
  private static final double MAX_DATE_STEP_DAYS = 366;

  /** By column index: the serial number of the last date, unless text has followed it. */
  private final Map<Integer, Double> lastDates = new HashMap<>();

  /** A formula gives its stored result. An error value, such as {@code #DIV/0!}, is empty. */
  String formatCell(Cell cell) {
    if (cell.getValue() instanceof BigDecimal number) {
      return formatNumber(cell, number);
    }

    String text = cell.getText();
    if (!text.isEmpty()) {
      lastDates.remove(cell.getColumnIndex());
    }
    return text.startsWith("#") && ERROR_VALUE.matcher(text).matches() ? "" : text;
  }

  private String formatNumber(Cell cell, BigDecimal number) {
    double days = number.doubleValue();
    double lastDate = lastDates.getOrDefault(cell.getColumnIndex(), Double.NaN);
    if (!hasDateFormat(cell) && !(Math.abs(days - lastDate) <= MAX_DATE_STEP_DAYS)) {
      // A fourth decimal keeps 1.234 from being read with a thousands separator.
      return number.scale() == 3 ? number.toPlainString() + "0" : number.toPlainString();
    }
    if (days < 1) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(
          LocalTime.MIDNIGHT.plus(Math.round(days * 86_400_000), ChronoUnit.MILLIS));
    }
    lastDates.put(cell.getColumnIndex(), days);
    LocalDateTime time = cell.asDate();
    return time.toLocalTime().equals(LocalTime.MIDNIGHT)
        ? time.toLocalDate().toString()
        : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
  }

  private static boolean hasDateFormat(Cell cell) {
    Integer id = cell.getDataFormatId();
    String format = Objects.requireNonNullElse(cell.getDataFormatString(), "");
    return (id != null && id >= FIRST_DATE_FORMAT && id <= LAST_DATE_FORMAT)
        || (DATE_FIELD.matcher(FORMAT_LITERALS.matcher(format).replaceAll("")).find()
            && !ELAPSED_FIELD.matcher(format).find());
  }
}
