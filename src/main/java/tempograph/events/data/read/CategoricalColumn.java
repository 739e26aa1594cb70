package tempograph.events.data.read;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A column of names.
 *
 * @param codes for each row, an index into {@code names}
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
public record CategoricalColumn(int[] codes, List<String> names) {
  public int[] countRowsByCode() {
    var counts = new int[names.size()];
    for (int code : codes) {
      counts[code]++;
    }
    return counts;
  }

  /** The row indices for each code. */
  public int[][] groupRowsByCode() {
    int[] remaining = countRowsByCode();
    int[][] rows = Arrays.stream(remaining).mapToObj(int[]::new).toArray(int[][]::new);
    for (int row = 0; row < codes.length; row++) {
      rows[codes[row]][--remaining[codes[row]]] = row;
    }
    return rows;
  }

  CategoricalColumn selectRows(int[] rows) {
    return new CategoricalColumn(Arrays.stream(rows).map(row -> codes[row]).toArray(), names);
  }

  CategoricalColumn dropUnusedNames() {
    int[] counts = countRowsByCode();
    var usedNames = new ArrayList<String>();
    var newCodes = new int[counts.length];
    for (int code = 0; code < counts.length; code++) {
      newCodes[code] = usedNames.size();
      if (counts[code] > 0) {
        usedNames.add(names.get(code));
      }
    }
    return usedNames.size() == names.size()
        ? this
        : new CategoricalColumn(
            Arrays.stream(codes).map(code -> newCodes[code]).toArray(), List.copyOf(usedNames));
  }

  public long[] computeHashes(boolean exactNames) {
    return names.stream()
        .mapToLong(
            name -> NameNormalizer.computeHash(NameNormalizer.normalizeName(name, exactNames)))
        .toArray();
  }
}
