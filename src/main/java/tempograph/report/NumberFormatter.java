package tempograph.report;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import tempograph.io.TextUtils;

/** Rounds and formats the numbers of a report. */
final class NumberFormatter {
  /** Significant digits: more than a chart resolves, and few enough to keep the page small. */
  static final int DIGITS = 4;

  private NumberFormatter() {}

  static double round(double value, int digits) {
    return Double.isFinite(value)
        ? Double.parseDouble(TextUtils.formatCompact(value, digits))
        : value;
  }

  static double[] roundAll(int digits, double... values) {
    return Arrays.stream(values).map(value -> round(value, digits)).toArray();
  }

  static <T> double[] mapAndRound(List<T> items, ToDoubleFunction<T> mapper, int digits) {
    return roundAll(digits, items.stream().mapToDouble(mapper).toArray());
  }

  /** Formats {@code fraction} as a percentage, with a decimal only where it is below ten. */
  static String formatPercent(double fraction) {
    return fraction < 0.1
        ? TextUtils.formatPlain(Math.rint(1000 * fraction) / 10, 2) + "%"
        : String.format(Locale.ROOT, "%,.0f%%", 100 * fraction);
  }
}
