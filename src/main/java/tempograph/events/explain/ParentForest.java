package tempograph.events.explain;

import static tempograph.events.model.ParentAttributor.INITIAL_EVENT;
import static tempograph.events.model.ParentAttributor.NO_PARENT;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.RowIndexedLog;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.EventTable;
import tempograph.events.model.ParentAttributor;

/** Each event's parent and root. An event is denoted by its row index in the log's table. */
public final class ParentForest {
  private final int[] parents;
  private final int[] roots;
  private final float[] probabilities;

  /** The scored events, in order of group and time. */
  private final int[] scoredRows;

  private ParentForest(int rowCount, List<Occupied> windows) {
    parents = new int[rowCount];
    probabilities = new float[rowCount];
    Arrays.fill(parents, NO_PARENT);
    Arrays.fill(probabilities, Float.NaN);
    roots = IntStream.range(0, rowCount).toArray();
    scoredRows = windows.stream().flatMapToInt(window -> Arrays.stream(window.rows())).toArray();
  }

  /** An event that the model does not score is a root, and has no probability. */
  public static ParentForest build(RowIndexedLog log, ParentAttributor attributor, Device device) {
    List<Occupied> windows = log.log().windows().occupied();
    var forest = new ParentForest(log.getTable().size(), windows);
    // The parents are first stored as indices in their sequences.
    attributor.attributeEvents(
        windows.stream().map(Occupied::sequence).toList(),
        device,
        (index, event, parent, share) -> {
          Occupied window = windows.get(index);
          int row = window.rows()[event - window.sequence().contextCount()];
          forest.parents[row] = parent;
          forest.probabilities[row] = (float) share;
        });
    forest.resolveParents(windows, log.getTable());
    return forest;
  }

  /**
   * Replaces indices in sequences with rows. The context of a window holds the latest earlier
   * events of each type, so a linked list per type gives their rows.
   */
  private void resolveParents(List<Occupied> windows, EventTable table) {
    int[] initialRows = findInitialRows(table);
    var previousOfType = new int[parents.length];
    var latestOfType = new int[table.types().names().size()];
    for (Occupied window : windows) {
      EventSequence sequence = window.sequence();
      int contextCount = sequence.contextCount();
      int firstParent = contextCount;
      for (int row : window.rows()) {
        firstParent = parents[row] >= 0 ? Math.min(firstParent, parents[row]) : firstParent;
      }
      var contextRows = new int[contextCount - firstParent];
      for (int event = contextCount - 1; event >= firstParent; event--) {
        int type = sequence.types()[event];
        contextRows[event - firstParent] = latestOfType[type];
        latestOfType[type] = previousOfType[latestOfType[type]];
      }
      for (int event = firstParent; event < contextCount; event++) {
        latestOfType[sequence.types()[event]] = contextRows[event - firstParent];
      }
      for (int row : window.rows()) {
        int parent = parents[row];
        if (parent != NO_PARENT) {
          parents[row] =
              parent == INITIAL_EVENT
                  ? initialRows[window.group()]
                  : parent < contextCount
                      ? contextRows[parent - firstParent]
                      : window.rows()[parent - contextCount];
          roots[row] = roots[parents[row]];
        }
        int type = table.types().codes()[row];
        previousOfType[row] = latestOfType[type];
        latestOfType[type] = row;
      }
    }
  }

  /** By group. A sequence with an initial event has no other unscored one. */
  private int[] findInitialRows(EventTable table) {
    CategoricalColumn groups = table.sequences();
    if (groups == null) {
      return new int[0];
    }
    var unscored = new BitSet();
    unscored.set(0, parents.length);
    Arrays.stream(scoredRows).forEach(unscored::clear);
    var initialRows = new int[groups.names().size()];
    unscored.stream().forEach(row -> initialRows[groups.codes()[row]] = row);
    return initialRows;
  }

  /** {@link ParentAttributor#NO_PARENT} for a root. */
  public int getParent(int row) {
    return parents[row];
  }

  public int getRoot(int row) {
    return roots[row];
  }

  public double getProbability(int row) {
    return probabilities[row];
  }

  /** The events that have a parent, in order of group and time. */
  public IntStream streamOffspring() {
    return Arrays.stream(scoredRows).filter(row -> parents[row] != NO_PARENT);
  }
}
