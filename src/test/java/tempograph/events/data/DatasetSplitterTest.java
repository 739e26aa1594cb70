package tempograph.events.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static tempograph.events.data.LogFixture.EXACT;
import static tempograph.events.data.LogFixture.formatSequences;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Split;
import tempograph.events.model.poisson.PoissonProcess;

class DatasetSplitterTest {
  @TempDir Path directory;

  /** One event in every second window, at an offset that identifies the window. */
  private PreprocessedLog createLog(int windowCount) {
    Object[] times = IntStream.range(0, windowCount).mapToObj(i -> 2000 * i + i + 1).toArray();
    return new LogFixture(directory).preprocess(EXACT.withWindow("1000"), times);
  }

  @Test
  void assignsEachWindowToOneNonEmptySplit() {
    for (int windowCount = 3; windowCount < 40; windowCount++) {
      for (Split rule : Split.values()) {
        PreprocessedLog log = createLog(windowCount);
        DatasetSplits splits = log.split(rule);
        List<List<EventSequence>> allSplits =
            List.of(splits.training(), splits.validation(), splits.test());
        assertThat(allSplits).allMatch(part -> WindowedLog.countEvents(part) > 0);
        assertThat(allSplits.stream().mapToLong(WindowedLog::countSequences).sum())
            .isEqualTo(2L * windowCount - 1);
        assertThat(
                allSplits.stream()
                    .flatMap(List::stream)
                    .filter(sequence -> sequence.getEventCount() > 0))
            .doesNotHaveDuplicates()
            .hasSize(windowCount);
        assertThat((double) WindowedLog.countEvents(splits.training()))
            .isCloseTo(0.6 * windowCount, within(1.0));
      }
    }
  }

  @Test
  void randomSplitSamplesWholeTimeRange() {
    DatasetSplits splits = createLog(100).split(Split.RANDOM);
    assertThat(
            Stream.of(splits.training(), splits.validation(), splits.test())
                .map(WindowedLog::countEvents))
        .containsExactly(60L, 20L, 20L);
    assertThat(splits.test().stream().filter(s -> s.getEventCount() > 0).map(s -> s.times()[0]))
        .anyMatch(window -> window < 30)
        .anyMatch(window -> window > 70);
  }

  @Test
  void timeSplitHoldsOutLatestWindows() {
    DatasetSplits splits = createLog(5).split(Split.TIME);
    assertThat(formatSequences(splits.validation()))
        .containsExactly("[4.0] until 1000.0", "[] until 1000.0");
    assertThat(formatSequences(splits.test())).containsExactly("[5.0] until 5.0");
  }

  @Test
  void splitsUndatedSequencesByName() {
    List<String> rows =
        IntStream.of(10, 9, 1, 2, 3).mapToObj(i -> "week " + i + "," + i + ",a").toList();
    DatasetSplits splits =
        new LogFixture(directory)
            .preprocess(EXACT.withWindow("20"), "sequence,time,type", rows)
            .split(Split.TIME);
    assertThat(formatSequences(splits.test())).containsExactly("[10.0] until 20.0");
  }

  @Test
  void poissonBaselineCountsEmptyWindowsAndUnobservedTypes() {
    var nonEmpty = new EventSequence(new double[] {1, 2, 3}, new int[] {0, 0, 0}, 4);
    var empty = new EventSequence(new double[0], new int[0], 2).withWeight(3);
    PoissonProcess baseline = PoissonProcess.fit(List.of(nonEmpty, empty), 2);
    assertThat(baseline.rates()).containsExactly(0.35, 0.05);
    assertThat(
            baseline.computeNll(
                List.of(new EventSequence(new double[] {1, 2}, new int[] {0, 1}, 5))))
        .isCloseTo((0.4 * 5 - Math.log(0.35) - Math.log(0.05)) / 2, within(1e-12));
  }
}
