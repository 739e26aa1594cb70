package tempograph.io.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One file of a table that consists of several.
 *
 * @param relativeName its path below the table's directory, with {@code /} as the separator
 * @param rowNamePrefix distinguishes its rows from those of the other files
 */
record PartFile(TableFile file, String relativeName, long size, String rowNamePrefix) {
  private static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  PartFile prependToRowNames(String prefix) {
    return new PartFile(file, relativeName, size, prefix + rowNamePrefix);
  }

  /** The column values in directory names such as {@code day=3}, as Hive and Spark write them. */
  Map<String, String> parsePartitionValues() {
    var values = new LinkedHashMap<String, String>();
    String[] segments = relativeName.split("/", -1);
    for (int level = 0; level < segments.length - 1; level++) {
      if (isPartition(segments[level])) {
        String[] pair = segments[level].split("=", 2);
        values.put(
            decodePathSegment(pair[0]),
            pair[1].equals(NULL_PARTITION) ? "" : decodePathSegment(pair[1]).strip());
      }
    }
    return values;
  }

  static boolean isPartition(String directoryName) {
    return directoryName.indexOf('=') > 0;
  }

  /** Writers use URL encoding, but do not escape a plus sign or a lone percent sign. */
  private static String decodePathSegment(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
