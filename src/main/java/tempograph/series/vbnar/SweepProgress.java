package tempograph.series.vbnar;

import java.util.function.Supplier;
import tempograph.io.Progress;

/** Reports the sweeps of the fits that run on the thread that started a job. */
public final class SweepProgress {
  private static final ScopedValue<SweepProgress> CURRENT = ScopedValue.newInstance();

  private final Progress progress;
  private long sweepCount;
  private long plannedCount = 2L * FitCosts.TYPICAL_SWEEPS;

  private SweepProgress(Progress progress) {
    this.progress = progress;
  }

  /**
   * Runs {@code job}. The number of sweeps is not known in advance, so the plan grows as needed.
   */
  public static <R> R track(Progress progress, Supplier<R> job) {
    return ScopedValue.where(CURRENT, new SweepProgress(progress)).call(job::get);
  }

  static void recordSweep() {
    if (CURRENT.isBound()) {
      SweepProgress tracker = CURRENT.get();
      tracker.plannedCount *= ++tracker.sweepCount == tracker.plannedCount ? 2 : 1;
      tracker.progress.step(tracker.sweepCount, tracker.plannedCount);
    }
  }
}
