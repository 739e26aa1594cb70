package tempograph.parallel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CancellationTest {
  @Test
  void stopsNestedLoopsOnAllThreadsOfItsScopeAlone() {
    var cancellation = new Cancellation();
    var taskCount = new AtomicInteger();
    Runnable innerLoop =
        () ->
            ParallelLoop.runTasks(
                1,
                1000,
                _ -> {
                  taskCount.incrementAndGet();
                  cancellation.request();
                });
    assertThatThrownBy(
            () -> cancellation.runInScope(() -> ParallelLoop.runTasks(3, 3, _ -> innerLoop.run())))
        .isInstanceOf(CancellationException.class);
    assertThat(taskCount.getAndSet(0)).isBetween(1, 3);

    innerLoop.run();
    assertThat(taskCount).hasValue(1000);
  }
}
