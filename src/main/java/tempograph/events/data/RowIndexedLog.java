package tempograph.events.data;

import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.read.EventTable;
import tempograph.io.TimestampColumn;

/** A preprocessed log that retains each event's row index, at four more bytes per event. */
public final class RowIndexedLog {
  private final PreprocessedLog log;
  private final EventTable table;
  private final IdentityHashMap<double[], WindowedLog.Occupied> windowsByTimes =
      new IdentityHashMap<>();

  /** Preprocesses as {@link PreprocessedLog#apply} does. */
  public RowIndexedLog(EventTable input, PreprocessingConfig config, Consumer<String> notices) {
    table = PreprocessedLog.prepareTable(input, config, notices);
    log = PreprocessedLog.apply(table, config, true, notices);
    log.windows()
        .occupied()
        .forEach(window -> windowsByTimes.put(window.sequence().times(), window));
  }

  public PreprocessedLog log() {
    return log;
  }

  /** The table that the row indices refer to. */
  public EventTable getTable() {
    return table;
  }

  /** Maps a row to its input time on the windows' clock, in the log's unit. */
  public IntToDoubleFunction createTimeAccessor() {
    return log.config()
        .clock()
        .createTimeAccessor(table, log.config().window().calendar(), _ -> {});
  }

  /** The zero-based row index of a scored event, not counting skipped rows. */
  public int getRowIndex(EventSequence sequence, int event) {
    WindowedLog.Occupied window =
        Objects.requireNonNull(windowsByTimes.get(sequence.times()), "not a sequence of this log");
    return window.rows()[event - window.sequence().contextCount()];
  }

  /**
   * An event's input time, before dequantization. An offset is kept if windows follow it, else UTC
   * is used.
   */
  public String getInputTime(EventSequence sequence, int event) {
    return getInputTime(getRowIndex(sequence, event));
  }

  /** The same for a row of the table. */
  public String getInputTime(int row) {
    TimestampColumn times = table.times();
    return log.config().clock().followsOffsets()
        ? times.formatLocalTime(row)
        : times.formatTime(row);
  }
}
