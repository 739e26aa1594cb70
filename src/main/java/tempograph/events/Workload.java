package tempograph.events;

import tempograph.events.data.read.CategoricalColumn;

/** Detects a job that ends before a new JVM would have compiled the vector loops. */
public final class Workload {
  /** Half of the size at which scalar and vector loops cost a new JVM the same. */
  private static final double TINY = 1e8;

  private Workload() {}

  /** Whether a prediction is that small. It reads only the last window of each sequence. */
  public static boolean isTiny(EventModel model, EventLog log, LookAhead options) {
    Provenance trained = model.provenance();
    CategoricalColumn sequences = log.columns.sequences();
    int windows = sequences == null ? 1 : sequences.names().size();
    double events =
        Math.min(log.events(), (double) windows * trained.events() / trained.sequences());
    double types = model.types().size();
    double hidden = trained.options().hidden();
    return options.horizon() == null && events * types * hidden * (hidden + types) < TINY;
  }
}
