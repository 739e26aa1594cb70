package tempograph.events.graph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.sequence.EventSequence;

class SurrogateGeneratorTest {
  private static final PermutationBlocks BLOCKS = new PermutationBlocks(10, 4, false);

  @ParameterizedTest
  @ValueSource(doubles = {10, 6.1, 25, 1e-3})
  void eventsMoveButStayInTheirBlocksWithTheirMarks(double end) {
    var random = new SplittableRandom(1);
    List<EventSequence> log =
        Stream.generate(() -> crowdedAtTheStart(random, end)).limit(20).toList();
    var shuffler = new SurrogateGenerator(log, 4, BLOCKS);

    for (EventSequence original : log) {
      EventSequence shuffled = shuffler.shuffle(original, random.nextLong());

      assertThat(shuffled.times())
          .isSorted()
          .doesNotHaveDuplicates()
          .doesNotContain(original.times())
          .doesNotContain(0);
      assertThat(shuffled.end()).isEqualTo(end);
      assertThat(contents(shuffled)).containsExactlyInAnyOrderElementsOf(contents(original));
    }
  }

  @Test
  void theCycleWithinABlockSurvives() {
    var random = new SplittableRandom(2);
    List<EventSequence> log =
        Stream.generate(() -> crowdedAtTheStart(random, 10)).limit(300).toList();
    var shuffler = new SurrogateGenerator(log, 4, BLOCKS);

    long early =
        log.stream()
            .flatMapToDouble(one -> Arrays.stream(shuffler.shuffle(one, random.nextLong()).times()))
            .filter(time -> time < 0.1)
            .count();

    // A tenth of the 9,000 times, where an even spread over the block would leave a fiftieth.
    assertThat(early).isBetween(800L, 1000L);
  }

  /** The fourth type never occurs. Each event's mark is its number. */
  private static EventSequence crowdedAtTheStart(SplittableRandom random, double end) {
    float[] marks = new float[30];
    IntStream.range(0, 30).forEach(event -> marks[event] = event);
    return new EventSequence(
            random.doubles(30).map(even -> end * even * even).sorted().toArray(),
            random.ints(30, 0, 3).toArray(),
            end)
        .withMarks(marks);
  }

  private static List<String> contents(EventSequence sequence) {
    return IntStream.range(0, sequence.getEventCount())
        .mapToObj(event ->
            BLOCKS.getBlockIndex(sequence.times()[event])
                + " "
                + sequence.types()[event]
                + " "
                + sequence.marks()[event])
        .toList();
  }
}
