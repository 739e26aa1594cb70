package tempograph.io.table;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.JsonReader;

/**
 * What pandas records about a column in a Parquet footer. Absent entries are empty.
 *
 * @param type such as {@code period[M]}
 */
record PandasColumn(String type, String timeZone) {
  private static final Pattern PERIOD = Pattern.compile("period\\[\\d*(\\w+?)(?:-([A-Z]{3}))?]");
  private static final long SECONDS_PER_DAY = 86_400;

  static PandasColumn find(String name, Map<String, String> metadata) {
    String pandas = metadata.getOrDefault("pandas", "");
    if (pandas.contains("period[") || pandas.contains("timezone")) {
      for (JsonReader field : JsonReader.parse(pandas).getObjects("columns")) {
        if (name.equals(field.values().get("field_name"))) {
          String zone =
              field.has("metadata")
                  ? field.getObject("metadata").getOptionalString("timezone")
                  : null;
          return new PandasColumn(field.getString("numpy_type"), zone == null ? "" : zone);
        }
      }
    }
    return new PandasColumn("", "");
  }

  /** Returns null for UTC, and for a name that is no zone ID. */
  @Nullable ZoneId findZone() {
    boolean isKnown =
        timeZone.matches("[-+]\\d\\d:\\d\\d") || ZoneId.getAvailableZoneIds().contains(timeZone);
    return isKnown && !timeZone.equals("UTC") ? ZoneId.of(timeZone) : null;
  }

  /** Returns the map from a period's ordinal to its first epoch second, or null for other types. */
  @Nullable LongUnaryOperator findPeriodDecoder() {
    Matcher period = PERIOD.matcher(type);
    if (!period.matches()) {
      return null;
    }
    // The suffix names the last month of a year, or the last day of a week.
    String suffix = Objects.requireNonNullElse(period.group(2), "");
    int monthShift = findIndex(Month.values(), suffix) - 11;
    int dayShift = findIndex(DayOfWeek.values(), suffix) - 6;
    return switch (period.group(1)) {
      case "Y", "A" -> ordinal -> toMonthStart(12 * ordinal + monthShift);
      case "Q" -> ordinal -> toMonthStart(3 * ordinal + monthShift);
      case "M" -> PandasColumn::toMonthStart;
      case "W" ->
          ordinal -> (7 * ordinal - 10 + (dayShift == 0 ? 0 : 7 + dayShift)) * SECONDS_PER_DAY;
      case "D" -> ordinal -> ordinal * SECONDS_PER_DAY;
      case "h", "H" -> ordinal -> ordinal * 3600;
      case "min", "T" -> ordinal -> ordinal * 60;
      case "s", "S" -> ordinal -> ordinal;
      default ->
          throw new InputException("cannot read " + type + "; convert it with to_timestamp()");
    };
  }

  /** Returns the index of the constant that starts with {@code prefix}, or else the last index. */
  private static int findIndex(Enum<?>[] constants, String prefix) {
    return IntStream.range(0, constants.length)
        .filter(index -> !prefix.isEmpty() && constants[index].name().startsWith(prefix))
        .findFirst()
        .orElse(constants.length - 1);
  }

  private static long toMonthStart(long monthsSince1970) {
    return LocalDate.EPOCH.plusMonths(monthsSince1970).toEpochDay() * SECONDS_PER_DAY;
  }
}
