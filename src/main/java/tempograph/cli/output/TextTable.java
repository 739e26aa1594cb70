package tempograph.cli.output;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import tempograph.cli.Subcommand;

/** A plain-text table. The first column is left-aligned, and the others are right-aligned. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();

  public TextTable(List<String> header) {
    rows.add(header);
  }

  public void addRow(List<String> cells) {
    rows.add(cells);
  }

  /** Returns a dash if {@code value} is not finite. */
  public static String formatNumber(String format, double value) {
    return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "-";
  }

  public static String formatPercent(double fraction) {
    return formatNumber("%.1f%%", 100 * fraction);
  }

  public void print(Subcommand command) {
    var widths = new int[rows.getFirst().size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    for (List<String> row : rows) {
      var line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String padding = " ".repeat(widths[column] - row.get(column).length());
        line.append(column == 0 ? row.get(column) + padding : "  " + padding + row.get(column));
      }
      command.printLine("%s", line);
    }
  }
}
