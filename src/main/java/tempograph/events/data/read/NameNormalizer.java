package tempograph.events.data.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import tempograph.io.CsvOutput;
import tempograph.math.CounterRng;

/** Defines equality, order and hashes for the names of types and sequences. */
public final class NameNormalizer {
  public static final int UNKNOWN = -1;

  private static final Pattern INTEGER_WITH_ZERO_FRACTION = Pattern.compile("^(-?\\d+)\\.0+$");
  private static final Pattern FINAL_PERIOD = Pattern.compile("(?<=\\p{L})\\.$");

  /** Maps any spelling of a name to its index in a list. */
  public static final class Index {
    private final Map<String, Integer> indices = new HashMap<>();
    private final boolean exactNames;

    public Index(List<String> names, boolean exactNames) {
      this.exactNames = exactNames;
      for (int index = 0; index < names.size(); index++) {
        indices.putIfAbsent(normalizeName(names.get(index), exactNames), index);
      }
    }

    /** The index of {@code name}, or {@link #UNKNOWN}. */
    public int indexOf(String name) {
      Integer index = indices.get(normalizeName(name, exactNames));
      return index != null
          ? index
          : indices.getOrDefault(
              normalizeName(CsvOutput.unescapeFormula(name), exactNames), UNKNOWN);
    }
  }

  private NameNormalizer() {}

  /** Returns one key for all spellings of a name: {@code Bronx} and {@code BRONX}, 12 and 12.0. */
  public static String normalizeName(String name, boolean exactNames) {
    // Unicode normalization dominates the cost per name, and does not change ASCII.
    boolean ascii = isAscii(name);
    if (exactNames) {
      return ascii ? name : Normalizer.normalize(name, Normalizer.Form.NFC);
    }
    String key =
        (ascii ? name : Normalizer.normalize(name, Normalizer.Form.NFKC)).toLowerCase(Locale.ROOT);
    if (key.indexOf('.') < 0) {
      return key;
    }
    return FINAL_PERIOD
        .matcher(INTEGER_WITH_ZERO_FRACTION.matcher(key).replaceFirst("$1"))
        .replaceFirst("");
  }

  private static boolean isAscii(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (name.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }

  /** Returns a key for natural order, in which {@code a2} precedes {@code a10}. */
  public static String createSortKey(String key) {
    var text = new StringBuilder();
    for (int from = 0, to = 0; from < key.length(); from = to) {
      while (to < key.length() && key.charAt(to) >= '0' && key.charAt(to) <= '9') {
        to++;
      }
      if (to > from) {
        text.append('0').append((char) (0x80 + to - from)).append(key, from, to);
      } else {
        text.append(key.charAt(to++));
      }
    }
    return text.toString();
  }

  /** The RNG key of a name. Saved models' splits depend on it, so it must never change. */
  public static long computeHash(String key) {
    long hash = 0;
    for (byte octet : key.getBytes(UTF_8)) {
      hash = CounterRng.bits(hash, octet);
    }
    return hash;
  }
}
