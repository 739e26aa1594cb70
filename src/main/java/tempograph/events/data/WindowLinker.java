package tempograph.events.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.WindowedLog.Occupied;

/**
 * Joins adjoining windows into one continuous process.
 *
 * <p>A linked window scores the steps that <em>begin</em> in it. Its context is the earlier history
 * and its own first event, and its last step ends with the next event, in whichever window that
 * falls. Assigning a step to the window in which it ends would reveal that window to the model.
 *
 * <p>A <em>run</em> is a list of consecutive non-empty windows of one group. Between runs, times
 * count from the start of the log's first window.
 *
 * @param earliest the log's first input time
 * @param latest its last input time
 */
public record WindowLinker(PreprocessingConfig config, double earliest, double latest) {
  /** What the neighbouring runs need of a run: its first event, and the history that it leaves. */
  public record RunSummary(
      long groupHash, long firstIndex, EventSequence head, EventSequence tail) {}

  /** The history before a run and the first event after it; null at either end of its group. */
  public record Neighbors(@Nullable EventSequence history, @Nullable EventSequence next) {
    static final Neighbors NONE = new Neighbors(null, null);
  }

  /** Links a whole log. Empty windows lie within the steps that span them, and so get no length. */
  WindowedLog linkWindows(WindowedLog windows) {
    List<Occupied> linked =
        splitRuns(windows.occupied(), _ -> 0).stream()
            .flatMap(run -> linkRun(run, Neighbors.NONE).stream())
            .toList();
    return new WindowedLog(linked, windows.emptyRuns(), 0);
  }

  /** Splits sorted windows where the group or the block of the window index changes. */
  public static List<List<Occupied>> splitRuns(List<Occupied> windows, LongUnaryOperator toBlock) {
    var runs = new ArrayList<List<Occupied>>();
    for (int from = 0, to = 0; from < windows.size(); from = to) {
      Occupied first = windows.get(from);
      long block = toBlock.applyAsLong(first.index());
      while (to < windows.size()
          && windows.get(to).group() == first.group()
          && toBlock.applyAsLong(windows.get(to).index()) == block) {
        to++;
      }
      runs.add(windows.subList(from, to));
    }
    return runs;
  }

  public RunSummary summarizeRun(List<Occupied> run) {
    EventSequence tail = null;
    for (Occupied window : run) {
      tail = extendHistory(tail, toLogTime(window));
    }
    Occupied first = run.getFirst();
    return new RunSummary(
        first.groupHash(), first.index(), extractFirstEvent(first), Objects.requireNonNull(tail));
  }

  /** The neighbours of each of a group's runs, which must be in order of time. */
  public List<Neighbors> findNeighbors(List<RunSummary> runs) {
    var neighbors = new ArrayList<Neighbors>();
    EventSequence history = null;
    for (int index = 0; index < runs.size(); index++) {
      neighbors.add(
          new Neighbors(history, index + 1 < runs.size() ? runs.get(index + 1).head : null));
      history = extendHistory(history, runs.get(index).tail);
    }
    return neighbors;
  }

  public List<Occupied> linkRun(List<Occupied> run, Neighbors neighbors) {
    var linked = new ArrayList<Occupied>(run.size());
    EventSequence history = neighbors.history;
    for (int index = 0; index < run.size(); index++) {
      Occupied window = run.get(index);
      Occupied following = index + 1 < run.size() ? run.get(index + 1) : null;
      EventSequence next = following == null ? neighbors.next : extractFirstEvent(following);
      linked.add(
          window.withEvents(
              linkSequence(window, history, next),
              selectScoredRows(window, history != null, following)));
      history = extendHistory(history, toLogTime(window));
    }
    return linked;
  }

  private EventSequence linkSequence(
      Occupied window, @Nullable EventSequence history, @Nullable EventSequence next) {
    double offset = getOffset(window);
    EventSequence events =
        history == null
            ? imputeOrigin(window)
            : history.shift(-offset).append(window.sequence(), 0);
    int contextCount = history == null ? 0 : history.getEventCount() + 1;
    if (next != null) {
      events = events.append(next, -offset);
      return events.withScoredRange(contextCount, events.end());
    }
    // A group may have left the log, so its final silence counts for one window length at most.
    double last = events.start(events.getEventCount());
    double logEnd = (latest - window.start()) / config.getUnitSize();
    return events.withScoredRange(contextCount, Math.clamp(logEnd, last, last + config.length()));
  }

  private static int[] selectScoredRows(
      Occupied window, boolean hasHistory, @Nullable Occupied following) {
    int[] own = window.rows();
    if (own.length == 0) {
      return own;
    }
    int[] rows =
        Arrays.copyOfRange(own, hasHistory ? 1 : 0, own.length + (following == null ? 0 : 1));
    if (following != null) {
      rows[rows.length - 1] = following.rows()[0];
    }
    return rows;
  }

  private EventSequence extendHistory(@Nullable EventSequence history, EventSequence later) {
    return truncateHistory(history == null ? later : history.append(later, 0));
  }

  private EventSequence truncateHistory(EventSequence events) {
    return config.continuity().truncateHistory(events, events.getEventCount());
  }

  /** The history that a window leaves, if it is its group's first. */
  private EventSequence toLogTime(Occupied window) {
    return truncateHistory(imputeOrigin(window)).shift(getOffset(window));
  }

  private EventSequence extractFirstEvent(Occupied window) {
    EventSequence events = window.sequence();
    return events.select(new int[1], events.times()[0], 0).shift(getOffset(window));
  }

  private EventSequence imputeOrigin(Occupied window) {
    EventSequence events = window.sequence();
    return events.withOrigin(
        config.continuity().imputeOrigin(events, config.seed(), window.groupHash()));
  }

  private double getOffset(Occupied window) {
    return (double) (window.index() - config.window().getIndex(earliest)) * config.length();
  }
}
