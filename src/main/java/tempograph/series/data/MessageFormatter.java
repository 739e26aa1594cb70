package tempograph.series.data;

import java.util.List;
import java.util.stream.Collectors;
import tempograph.io.TextUtils;

/** Formats lists for notices and error messages. */
public final class MessageFormatter {
  private static final int MAX_LISTED_ITEMS = 8;

  private MessageFormatter() {}

  /** Quotes and joins at most {@link #MAX_LISTED_ITEMS} of {@code names}. */
  public static String formatNames(List<String> names) {
    return joinTruncated(names.stream().map(name -> "'" + TextUtils.excerpt(name) + "'").toList());
  }

  static String joinTruncated(List<String> items) {
    String suffix =
        items.size() > MAX_LISTED_ITEMS
            ? " and " + (items.size() - MAX_LISTED_ITEMS) + " more"
            : "";
    return items.stream().limit(MAX_LISTED_ITEMS).collect(Collectors.joining(", ")) + suffix;
  }
}
