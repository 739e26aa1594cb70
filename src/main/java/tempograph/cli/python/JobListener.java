package tempograph.cli.python;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import tempograph.cli.output.ProgressListener;
import tempograph.io.JsonBuilder;
import tempograph.parallel.Cancellation;

/** Buffers a job's notices and its latest progress until Python polls them. */
final class JobListener implements ProgressListener {
  private final Cancellation cancellation;
  private final UnaryOperator<String> messageFormatter;
  private final List<JsonBuilder> notices = new ArrayList<>();
  private long doneCount;
  private long plannedCount;
  private String latestEpoch = "";

  JobListener(Cancellation cancellation, UnaryOperator<String> messageFormatter) {
    this.cancellation = cancellation;
    this.messageFormatter = messageFormatter;
  }

  @Override
  public void notice(String message) {
    addNotice(message, false);
  }

  @Override
  public void reportDevice(String message) {
    addNotice(message, true);
  }

  private synchronized void addNotice(String message, boolean isRoutine) {
    notices.add(
        new JsonBuilder()
            .put("message", messageFormatter.apply(message))
            .put("routine", isRoutine));
  }

  @Override
  public synchronized void step(long done, long planned) {
    cancellation.throwIfRequested();
    doneCount = done;
    plannedCount = planned;
  }

  @Override
  public synchronized void epoch(int done, int planned, double validationNll) {
    latestEpoch = ProgressListener.formatEpoch(done, planned, validationNll);
  }

  /** The progress, and the notices since the previous call. */
  synchronized JsonBuilder takeStatus() {
    JsonBuilder status =
        new JsonBuilder()
            .put("notices", notices)
            .put("done", doneCount)
            .put("planned", plannedCount)
            .put("epoch", latestEpoch);
    notices.clear();
    return status;
  }
}
