package tempograph.parallel;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs tasks concurrently, one per thread. {@link ParallelLoop} bounds the thread count. */
public final class ParallelExecutor implements AutoCloseable {
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("tempograph-", 1).daemon().factory());

  /** Runs tasks 0 to {@code count - 1} at once, the first on this thread. A failure is rethrown. */
  public void run(int count, IntConsumer task) {
    Cancellation cancellation = Cancellation.getCurrent();
    cancellation.throwIfRequested();
    CompletableFuture<Void> others =
        CompletableFuture.allOf(
            IntStream.range(1, count)
                .mapToObj(index ->
                    CompletableFuture.runAsync(
                        () -> cancellation.runInScope(() -> task.accept(index)), threads))
                .toArray(CompletableFuture<?>[]::new));
    try {
      if (count > 0) {
        task.accept(0);
      }
    } finally {
      // No task may outlive the call, since the caller then frees what they use.
      others.exceptionally(_ -> null).join();
    }
    if (others.isCompletedExceptionally()) {
      switch (others.exceptionNow()) {
        case RuntimeException failure -> throw failure;
        case Error failure -> throw failure;
        case Throwable failure -> throw new IllegalStateException(failure);
      }
    }
  }

  @Override
  public void close() {
    threads.close();
  }
}
