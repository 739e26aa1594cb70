package tempograph.series.data;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import tempograph.io.TextUtils;

/** Finds numbers that stand for a missing value, and replaces them with NaN. */
final class MissingValueCodes {
  private static final Pattern CONVENTIONAL_CODE = Pattern.compile("-?9{2,}(\\.9+)?");

  /** Every such code ends in these digits, a test that spares most values the formatting. */
  private static final int LAST_CODE_DIGITS = 99;

  /** A conventional code is at least this many times the other values' range away from them. */
  private static final double MIN_DISTANCE = 3;

  /** Fewer distinct values, as in a column of rare sales, do not establish a range. */
  private static final int MIN_DISTINCT_VALUES = 10;

  private MissingValueCodes() {}

  /** Replaces {@code codes} in {@code values}, and an extreme value such as 999 or -9999. */
  static void replace(String name, double[] values, List<Double> codes, Consumer<String> notices) {
    codes.forEach(code -> replaceValue(values, code));
    DoubleSummaryStatistics all =
        Arrays.stream(values).filter(Double::isFinite).summaryStatistics();
    for (double extreme : new double[] {all.getMin(), all.getMax()}) {
      if ((long) (Math.abs(extreme) % 100) != LAST_CODE_DIGITS
          || !CONVENTIONAL_CODE.matcher(TextUtils.formatPlain(extreme, 15)).matches()) {
        continue;
      }
      DoubleSummaryStatistics others =
          Arrays.stream(values)
              .filter(value -> Double.isFinite(value) && value != extreme)
              .distinct()
              .summaryStatistics();
      double distance = Math.max(extreme - others.getMax(), others.getMin() - extreme);
      if (others.getCount() >= MIN_DISTINCT_VALUES
          && distance > MIN_DISTANCE * (others.getMax() - others.getMin())) {
        notices.accept(
            "Took %s of %s in '%s' as missing, since it is far from the others; `missing` names such a code"
                .formatted(
                    TextUtils.formatCount(replaceValue(values, extreme), "value"),
                    TextUtils.formatPlain(extreme, 15),
                    TextUtils.excerpt(name)));
      }
    }
  }

  private static int replaceValue(double[] values, double code) {
    int count = 0;
    for (int row = 0; row < values.length; row++) {
      if (values[row] == code) {
        values[row] = Double.NaN;
        count++;
      }
    }
    return count;
  }
}
