package tempograph.compute.kernel.variational;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import tempograph.parallel.ParallelLoop;

/** Runs the host's work on series fits in parallel. Results are in the order of their indices. */
public final class FitTasks {
  /** The minimum number of values that amortizes starting a thread. */
  private static final int VALUES_PER_THREAD = 1 << 17;

  private FitTasks() {}

  public static <T, R> List<R> mapFits(List<T> fits, Function<T, R> task) {
    return mapFits(fits.size(), index -> task.apply(fits.get(index)));
  }

  /** Runs {@code fitCount} tasks within {@link ParallelLoop#getThreadLimit}. */
  public static <R> List<R> mapFits(int fitCount, IntFunction<R> task) {
    return ParallelLoop.mapTasks(ParallelLoop.getThreadLimit(), fitCount, task);
  }

  /** The thread count, up to {@code threadLimit}, for one pass over {@code valueCount} values. */
  public static int countUsefulThreads(long valueCount, int threadLimit) {
    return Math.clamp(valueCount / VALUES_PER_THREAD, 1, threadLimit);
  }
}
