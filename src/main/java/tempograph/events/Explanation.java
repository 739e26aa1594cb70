package tempograph.events;

import static java.util.stream.Collectors.groupingBy;
import static tempograph.events.model.ParentAttributor.NO_PARENT;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.RowIndexedLog;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.EventTable;
import tempograph.events.explain.IncidentIndex;
import tempograph.events.explain.ParentForest;
import tempograph.io.LazyList;

/**
 * Each event's most probable parent, and the incidents that they form. A row number counts the data
 * rows of the input from 1, skipped ones included. Immutable.
 */
public final class Explanation {
  /**
   * An event and its cause.
   *
   * @param sequence its value of the sequence column; empty when the log has none
   * @param time as the log gave it
   * @param parentRow null if the background is more probable than any earlier event
   * @param parentProbability of that parent, or of having none; NaN if the model does not score the
   *     event
   * @param rootRow of its ancestor that has no parent, which may be the event itself
   */
  public record Event(
      int row,
      String sequence,
      String time,
      String type,
      @Nullable Integer parentRow,
      double parentProbability,
      int rootRow) {}

  /**
   * A root and all its descendants.
   *
   * @param type of the root
   * @param to the time of the last event
   * @param span from the root to that event, in the model's unit
   * @param size the number of events, the root included
   */
  public record Incident(
      int rootRow, String sequence, String type, String from, String to, double span, int size) {}

  /**
   * An event in the tree of an incident.
   *
   * @param depth 0 for the root
   * @param delay since its parent, in the model's unit; 0 for the root
   */
  public record TreeNode(Event event, int depth, double delay) {}

  private final RowIndexedLog log;
  private final EventTable table;
  private final IntToDoubleFunction times;
  private final ParentForest forest;
  private final IncidentIndex incidents;

  Explanation(RowIndexedLog log, ParentForest forest) {
    this.log = log;
    this.forest = forest;
    table = log.getTable();
    times = log.createTimeAccessor();
    incidents = new IncidentIndex(forest, table.size());
  }

  /** All events, in the order of the input. */
  public List<Event> events() {
    return new LazyList<>(table.size(), this::createEvent);
  }

  /** One for each root, largest first. */
  public List<Incident> incidents() {
    return new LazyList<>(incidents.getCount(), this::createIncident);
  }

  /**
   * The earliest events of an incident, in pre-order.
   *
   * @param incidentIndex in {@link #incidents}
   */
  public List<TreeNode> listTree(int incidentIndex, int maxEventCount) {
    Limits.check("maxEventCount", maxEventCount, Integer.MAX_VALUE);
    int root = incidents.getRoot(incidentIndex);
    Map<Integer, List<Integer>> children =
        forest
            .streamOffspring()
            .filter(row -> forest.getRoot(row) == root)
            .limit(maxEventCount - 1L)
            .boxed()
            .collect(groupingBy(forest::getParent));
    record Pending(int row, int depth, double delay) {}
    var stack = new ArrayDeque<>(List.of(new Pending(root, 0, 0)));
    var nodes = new ArrayList<TreeNode>();
    while (!stack.isEmpty()) {
      Pending parent = stack.pop();
      nodes.add(new TreeNode(createEvent(parent.row), parent.depth, parent.delay));
      for (int child : children.getOrDefault(parent.row, List.of()).reversed()) {
        stack.push(new Pending(child, parent.depth + 1, computeDelay(parent.row, child)));
      }
    }
    return List.copyOf(nodes);
  }

  private Event createEvent(int row) {
    int parent = forest.getParent(row);
    return new Event(
        getRowNumber(row),
        getName(table.sequences(), row),
        log.getInputTime(row),
        getName(table.types(), row),
        parent == NO_PARENT ? null : getRowNumber(parent),
        Math.rint(forest.getProbability(row) * 1e4) / 1e4,
        getRowNumber(forest.getRoot(row)));
  }

  private Incident createIncident(int index) {
    int root = incidents.getRoot(index);
    int last = incidents.getLastRow(index);
    return new Incident(
        getRowNumber(root),
        getName(table.sequences(), root),
        getName(table.types(), root),
        log.getInputTime(root),
        log.getInputTime(last),
        computeDelay(root, last),
        incidents.getSize(index));
  }

  /**
   * Dequantization may reverse two events, hence the lower bound. The accessor is not thread-safe.
   */
  private synchronized double computeDelay(int earlierRow, int laterRow) {
    double difference = times.applyAsDouble(laterRow) - times.applyAsDouble(earlierRow);
    return Math.max(0, difference) / log.log().config().getUnitSize();
  }

  private int getRowNumber(int row) {
    return table.getInputRow(row) + 1;
  }

  private static String getName(@Nullable CategoricalColumn column, int row) {
    return column == null ? "" : column.names().get(column.codes()[row]);
  }
}
