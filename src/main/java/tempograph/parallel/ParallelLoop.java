package tempograph.parallel;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A loop over task indices on a bounded number of threads, of which the caller's is one.
 *
 * <p>Code that has no thread count of its own uses the <em>thread limit</em> of the current scope.
 * A loop divides its thread count among its threads, so nested loops stay within that count.
 */
public final class ParallelLoop {
  private static final ScopedValue<Integer> THREAD_LIMIT = ScopedValue.newInstance();

  /** Never closed: its threads are daemons, and end when they are idle. */
  private static final ParallelExecutor EXECUTOR = new ParallelExecutor();

  private ParallelLoop() {}

  /** The limit of the innermost scope, or the processor count outside any scope. */
  public static int getThreadLimit() {
    return THREAD_LIMIT.isBound() ? THREAD_LIMIT.get() : Runtime.getRuntime().availableProcessors();
  }

  /** Runs {@code action} in a scope with {@code threadLimit}, or with 1 if that is less. */
  public static void runWithThreadLimit(int threadLimit, Runnable action) {
    ScopedValue.where(THREAD_LIMIT, Math.max(threadLimit, 1)).run(action);
  }

  /** As {@link #runWithThreadLimit}, for an action with a result. */
  public static <R, X extends Throwable> R callWithThreadLimit(
      int threadLimit, ScopedValue.CallableOp<R, X> action) throws X {
    return ScopedValue.where(THREAD_LIMIT, Math.max(threadLimit, 1)).call(action);
  }

  /**
   * Runs tasks 0 to {@code taskCount - 1} on at most {@code threadCount} threads. If a task fails,
   * the unstarted tasks are skipped, and the failure is rethrown after the started ones end.
   */
  public static void runTasks(int threadCount, int taskCount, IntConsumer task) {
    int workerCount = Math.max(Math.min(threadCount, taskCount), 1);
    var nextIndex = new AtomicInteger();
    Cancellation cancellation = Cancellation.getCurrent();
    Runnable worker =
        () -> {
          try {
            for (int index; (index = nextIndex.getAndIncrement()) < taskCount; ) {
              cancellation.throwIfRequested();
              task.accept(index);
            }
          } finally {
            nextIndex.set(taskCount);
          }
        };
    EXECUTOR.run(workerCount, _ -> runWithThreadLimit(threadCount / workerCount, worker));
  }

  /** As {@link #runTasks}, and returns the results in index order. */
  public static <R> List<R> mapTasks(int threadCount, int taskCount, IntFunction<R> task) {
    var results = new AtomicReferenceArray<R>(taskCount);
    runTasks(threadCount, taskCount, index -> results.set(index, task.apply(index)));
    return IntStream.range(0, taskCount).mapToObj(results::get).toList();
  }
}
