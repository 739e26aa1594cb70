package tempograph.io;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Set;

/** Formats numbers, classifies characters and detects missing values. */
public final class TextUtils {
  /** The powers of ten that a double represents exactly. */
  static final double[] POWERS_OF_TEN = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
    1e18, 1e19, 1e20, 1e21, 1e22
  };

  private static final int MAX_EXCERPT_LENGTH = 60;
  private static final Set<String> MISSING_MARKERS =
      Set.of("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "-");

  private TextUtils() {}

  /** Whether a number or time cell is empty or a missing-value marker. */
  public static boolean isMissing(CharSequence cell) {
    return cell.isEmpty()
        || (cell.length() <= 4
            && !isDigit(cell.charAt(0))
            && MISSING_MARKERS.contains(cell.toString().toLowerCase(Locale.ROOT)));
  }

  /** Truncates input text and replaces its control characters, for use in a message. */
  public static String excerpt(CharSequence text) {
    String start =
        text.length() > MAX_EXCERPT_LENGTH
            ? text.subSequence(0, MAX_EXCERPT_LENGTH) + "..."
            : text.toString();
    return start.replaceAll("\\p{Cc}", "?");
  }

  /**
   * Formats a finite value to {@code digitCount} significant digits, without exponent or trailing
   * zeros.
   */
  public static String formatPlain(double value, int digitCount) {
    return roundToDigits(value, digitCount).toPlainString();
  }

  /** As {@link #formatPlain}, but with an exponent for magnitudes below 1e-6. */
  public static String formatCompact(double value, int digitCount) {
    return Math.abs(value) < 1e-6
        ? roundToDigits(value, digitCount).toString()
        : formatPlain(value, digitCount);
  }

  private static BigDecimal roundToDigits(double value, int digitCount) {
    // Exact conversion to BigDecimal is slow. Scaling gives the same digits, except near a tie.
    double scale = digitCount - 1 - Math.floor(Math.log10(Math.abs(value)));
    if (digitCount <= 12 && Math.abs(scale) < 300) {
      boolean inTable = scale >= 0 && scale < POWERS_OF_TEN.length;
      double scaled = value * (inTable ? POWERS_OF_TEN[(int) scale] : Math.pow(10, scale));
      double nearest = Math.rint(scaled);
      if (Math.abs(scaled - nearest) < 0.499) {
        return BigDecimal.valueOf((long) nearest, (int) scale).stripTrailingZeros();
      }
    }
    return new BigDecimal(value, new MathContext(digitCount)).stripTrailingZeros();
  }

  /** Whether a cell has a digit, of any script. */
  public static boolean hasDigit(CharSequence cell) {
    for (int i = 0; i < cell.length(); i++) {
      if (Character.isDigit(cell.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  /** The index after the run of ASCII digits that starts at {@code from}. */
  static int findEndOfDigits(CharSequence text, int from) {
    int end = from;
    while (end < text.length() && isDigit(text.charAt(end))) {
      end++;
    }
    return end;
  }

  /** Whether the text from {@code from} on is empty, or an exponent such as {@code e-05}. */
  static boolean isExponent(CharSequence text, int from) {
    if (from + 1 >= text.length() || (text.charAt(from) != 'e' && text.charAt(from) != 'E')) {
      return from == text.length();
    }
    int first = text.charAt(from + 1) == '-' || text.charAt(from + 1) == '+' ? from + 2 : from + 1;
    return first < text.length() && findEndOfDigits(text, first) == text.length();
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  /** Includes the no-break spaces of spreadsheets and the NULs of fixed-width exports. */
  public static boolean isSpace(char c) {
    return c <= ' ' || (c >= '\u00a0' && Character.isSpaceChar(c));
  }

  /** Removes leading and trailing characters that pass {@link #isSpace}. */
  public static String strip(String cell) {
    int from = 0;
    int to = cell.length();
    while (from < to && isSpace(cell.charAt(from))) {
      from++;
    }
    while (from < to && isSpace(cell.charAt(to - 1))) {
      to--;
    }
    return cell.substring(from, to);
  }

  /** Formats a count with its noun, as in "1 row" and "1,200 rows". */
  public static String formatCount(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
