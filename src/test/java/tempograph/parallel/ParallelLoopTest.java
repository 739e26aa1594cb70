package tempograph.parallel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.parallel.ParallelLoop.callWithThreadLimit;
import static tempograph.parallel.ParallelLoop.getThreadLimit;
import static tempograph.parallel.ParallelLoop.mapTasks;
import static tempograph.parallel.ParallelLoop.runTasks;

import java.util.List;
import java.util.Set;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ParallelLoopTest {
  @Test
  void returnsResultsInIndexOrder() {
    assertThat(mapTasks(3, 100, index -> index))
        .isEqualTo(IntStream.range(0, 100).boxed().toList());
    assertThat(mapTasks(3, 0, index -> index)).isEmpty();
  }

  @Test
  void usesExactlyTheThreadCount() {
    var barrier = new Phaser(3);
    List<Thread> threads =
        mapTasks(
            3,
            30,
            _ -> {
              barrier.arriveAndAwaitAdvance();
              return Thread.currentThread();
            });
    assertThat(Set.copyOf(threads)).hasSize(3).contains(Thread.currentThread());
    assertThat(mapTasks(1, 30, _ -> Thread.currentThread())).containsOnly(Thread.currentThread());
  }

  @Test
  void nestedLoopsDivideTheThreadCount() {
    assertThat(mapTasks(7, 2, _ -> getThreadLimit())).containsOnly(3);
    assertThat(mapTasks(7, 1, _ -> getThreadLimit())).containsOnly(7);
    assertThat(mapTasks(2, 7, _ -> getThreadLimit())).containsOnly(1);
  }

  @Test
  void threadLimitEndsWithItsScope() {
    assertThat(callWithThreadLimit(97, () -> getThreadLimit())).isEqualTo(97);
    assertThat(callWithThreadLimit(0, () -> getThreadLimit())).isEqualTo(1);
    assertThat(getThreadLimit()).isEqualTo(Runtime.getRuntime().availableProcessors());
  }

  @Test
  void rethrowsFailureAfterStartedTasksEnd() {
    var barrier = new Phaser(2);
    var completedCount = new AtomicInteger();
    Thread caller = Thread.currentThread();
    var failure = new IllegalStateException("expected failure");
    assertThatThrownBy(() ->
            runTasks(
                2,
                2,
                _ -> {
                  barrier.arriveAndAwaitAdvance();
                  if (Thread.currentThread().equals(caller)) {
                    throw failure;
                  }
                  completedCount.incrementAndGet();
                }))
        .isSameAs(failure);
    assertThat(completedCount).hasValue(1);
  }
}
