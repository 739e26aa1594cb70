package tempograph.events.data.read;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.function.IntFunction;

/**
 * Sorts names by {@link NameNormalizer#createSortKey}, with an MSD radix sort that scales to
 * millions.
 */
final class NameSorter {
  /** The key characters per pass. They fill a long's upper half, and the name's code the lower. */
  private static final int CHARS_PER_PASS = 4;

  /** Keys that still tie after this many passes are sorted with a comparator. */
  private static final int MAX_PASS_COUNT = 8;

  private final String[] keys;
  private final BitSet duplicates = new BitSet();

  NameSorter(int count, IntFunction<String> names) {
    keys = new String[count];
    Arrays.setAll(keys, code -> NameNormalizer.createSortKey(names.apply(code)));
  }

  /** Whether the name at an index of the sorted order has the same key as its predecessor. */
  boolean isDuplicate(int index) {
    return duplicates.get(index);
  }

  /** Returns the names' codes, sorted by key and then by {@code tieBreaker}. */
  int[] sortCodes(Comparator<Integer> tieBreaker) {
    var entries = new long[keys.length];
    Arrays.setAll(entries, code -> code);
    sortRange(
        entries,
        0,
        entries.length,
        MAX_PASS_COUNT,
        Comparator.<Integer, String>comparing(code -> keys[code]).thenComparing(tieBreaker));
    return Arrays.stream(entries).mapToInt(entry -> (int) entry).toArray();
  }

  private void sortRange(
      long[] entries, int from, int to, int remainingPasses, Comparator<Integer> comparator) {
    if (to - from < 2) {
      return;
    }
    if (remainingPasses == 0) {
      long[] sorted =
          Arrays.stream(entries, from, to)
              .mapToObj(entry -> (int) entry)
              .sorted(comparator)
              .mapToLong(code -> code)
              .toArray();
      System.arraycopy(sorted, 0, entries, from, sorted.length);
      for (int i = from + 1; i < to; i++) {
        duplicates.set(i, keys[(int) entries[i]].equals(keys[(int) entries[i - 1]]));
      }
      return;
    }
    int prefixLength = findCommonPrefixLength(entries, from, to);
    for (int i = from; i < to; i++) {
      int code = (int) entries[i];
      entries[i] =
          (packCharacters(keys[code], prefixLength) << Integer.SIZE | code) ^ Long.MIN_VALUE;
    }
    Arrays.sort(entries, from, to);
    for (int start = from, end = from; start < to; start = end) {
      while (end < to && (entries[end] ^ entries[start]) >>> Integer.SIZE == 0) {
        end++;
      }
      sortRange(
          entries, start, end, end - start == to - from ? 0 : remainingPasses - 1, comparator);
    }
  }

  /** The length of the keys' longest common prefix. */
  private int findCommonPrefixLength(long[] entries, int from, int to) {
    String first = keys[(int) entries[from]];
    int prefixLength = first.length();
    for (int i = from; i < to; i++) {
      String key = keys[(int) entries[i]];
      int matchLength = 0;
      while (matchLength < Math.min(prefixLength, key.length())
          && key.charAt(matchLength) == first.charAt(matchLength)) {
        matchLength++;
      }
      prefixLength = matchLength;
    }
    return prefixLength;
  }

  /**
   * Packs key characters in an order-preserving number. From the first above 0xfe, all are 0xff.
   */
  private static long packCharacters(String key, int from) {
    long packed = 0;
    int last = 0;
    for (int index = from; index < from + CHARS_PER_PASS; index++) {
      last = last == 0xff ? last : index < key.length() ? Math.min(key.charAt(index), 0xff) : 0;
      packed = packed << Byte.SIZE | last;
    }
    return packed;
  }
}
