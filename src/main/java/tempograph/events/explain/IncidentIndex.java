package tempograph.events.explain;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The trees of a {@link ParentForest}, largest first, and then in the order of their roots. */
public final class IncidentIndex {
  private final int[] roots;

  /** By the row of a root. */
  private final int[] sizes;

  private final int[] lastRows;

  public IncidentIndex(ParentForest forest, int rowCount) {
    sizes = new int[rowCount];
    Arrays.fill(sizes, 1);
    lastRows = IntStream.range(0, rowCount).toArray();
    forest
        .streamOffspring()
        .forEach(row -> {
          sizes[forest.getRoot(row)]++;
          lastRows[forest.getRoot(row)] = row;
        });
    roots =
        IntStream.range(0, rowCount)
            .filter(row -> forest.getRoot(row) == row)
            .mapToLong(row -> ((long) -sizes[row] << Integer.SIZE) | row)
            .sorted()
            .mapToInt(key -> (int) key)
            .toArray();
  }

  public int getCount() {
    return roots.length;
  }

  public int getRoot(int incident) {
    return roots[incident];
  }

  public int getSize(int incident) {
    return sizes[roots[incident]];
  }

  public int getLastRow(int incident) {
    return lastRows[roots[incident]];
  }
}
