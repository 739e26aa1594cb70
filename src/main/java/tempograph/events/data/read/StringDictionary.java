package tempograph.events.data.read;

import java.util.Arrays;

/**
 * Assigns consecutive codes to distinct strings, with open addressing. Unlike a HashMap, it needs
 * no String for a lookup and no object per entry, of which a log may have millions.
 */
final class StringDictionary {
  static final int ABSENT = -1;

  private static final int CACHE_SIZE = 1 << 12;
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  /** Each slot packs a hash and its code plus 1, or is 0. The load factor is at most 0.5. */
  private long[] slots = new long[64];

  /** Text {@code code} runs from {@code bounds[code]} up to {@code bounds[code + 1]}. */
  private int[] bounds = new int[64];

  // A dictionary-encoded column repeats its String objects, whose hash codes are already computed.
  private final String[] cachedTexts = new String[CACHE_SIZE];
  private final int[] cachedCodes = new int[CACHE_SIZE];

  private final StringBuilder texts = new StringBuilder();
  private int size;

  int size() {
    return size;
  }

  String getText(int code) {
    return texts.substring(bounds[code], bounds[code + 1]);
  }

  /** The code of a text, or {@link #ABSENT}. */
  int findCode(CharSequence text) {
    return (int) slots[findSlot(text, computeHash(text))] - 1;
  }

  /** Returns the code of {@code text}, and assigns the next code if it is new. */
  int add(CharSequence text) {
    if (!(text instanceof String string)) {
      return addUncached(text);
    }
    int index = string.hashCode() & (CACHE_SIZE - 1);
    if (!string.equals(cachedTexts[index])) {
      cachedTexts[index] = string;
      cachedCodes[index] = addUncached(string);
    }
    return cachedCodes[index];
  }

  private int addUncached(CharSequence text) {
    int hash = computeHash(text);
    int slot = findSlot(text, hash);
    if (slots[slot] == 0) {
      insert(text, hash, slot);
      return size - 1;
    }
    return (int) slots[slot] - 1;
  }

  private void insert(CharSequence text, int hash, int slot) {
    if (++size == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * size);
    }
    bounds[size] = texts.append(text).length();
    slots[slot] = (long) hash << Integer.SIZE | size;
    if (2 * size > slots.length) {
      long[] oldSlots = slots;
      slots = new long[2 * oldSlots.length];
      for (long entry : oldSlots) {
        if (entry != 0) {
          slots[findFreeSlot(extractHash(entry))] = entry;
        }
      }
    }
  }

  private int findFreeSlot(int hash) {
    int slot = hash & (slots.length - 1);
    while (slots[slot] != 0) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  /** The slot that contains {@code text}, or the empty slot in which to insert it. */
  private int findSlot(CharSequence text, int hash) {
    int slot = hash & (slots.length - 1);
    while (slots[slot] != 0
        && (extractHash(slots[slot]) != hash || !matchesText((int) slots[slot] - 1, text))) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private boolean matchesText(int code, CharSequence text) {
    int start = bounds[code];
    boolean same = bounds[code + 1] - start == text.length();
    for (int i = 0; same && i < text.length(); i++) {
      same = texts.charAt(start + i) == text.charAt(i);
    }
    return same;
  }

  private static int extractHash(long entry) {
    return (int) (entry >>> Integer.SIZE);
  }

  private static int computeHash(CharSequence text) {
    long hash = 0;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash + text.charAt(i)) * GOLDEN_RATIO;
    }
    return extractHash(hash);
  }
}
