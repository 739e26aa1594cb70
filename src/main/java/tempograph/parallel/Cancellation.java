package tempograph.parallel;

import java.util.concurrent.CancellationException;

/**
 * A request to stop a job. Parallel loops check it before each task, so it also stops work that
 * reports no progress.
 */
public final class Cancellation {
  private static final ScopedValue<Cancellation> CURRENT = ScopedValue.newInstance();
  private static final Cancellation NEVER = new Cancellation();

  private volatile boolean isRequested;

  /** That of the innermost scope. Outside any scope, one that is never requested. */
  static Cancellation getCurrent() {
    return CURRENT.orElse(NEVER);
  }

  /** Runs {@code action}, whose parallel loops then observe this cancellation. */
  public void runInScope(Runnable action) {
    ScopedValue.where(CURRENT, this).run(action);
  }

  /** May be called from any thread. */
  public void request() {
    isRequested = true;
  }

  public void throwIfRequested() {
    if (isRequested) {
      throw new CancellationException("The job was cancelled");
    }
  }
}
