package tempograph.events.data.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CategoricalColumnBuilderTest {
  private static final List<String> FRAGMENTS =
      List.of("a", "A", "1", "20", "long-shared-start/", "é", "ÿ", "語", "言", "\0", "");

  @Test
  void sortsRandomNamesAndPreservesRowValues() {
    for (int seed = 0; seed < 20; seed++) {
      var random = new Random(seed);
      int fragmentCount = 2 + seed % (FRAGMENTS.size() - 1);
      boolean exactNames = random.nextBoolean();
      List<String> cells =
          Stream.generate(() ->
                  random
                      .ints(random.nextInt(14), 0, fragmentCount)
                      .mapToObj(FRAGMENTS::get)
                      .collect(Collectors.joining()))
              .limit(2000)
              .toList();
      var column = new CategoricalColumnBuilder(exactNames);
      cells.forEach(column::add);

      CategoricalColumn categories = column.finish(_ -> {});

      List<String> keys =
          categories.names().stream()
              .map(name -> NameNormalizer.normalizeName(name, exactNames))
              .toList();
      assertThat(keys)
          .doesNotHaveDuplicates()
          .isSortedAccordingTo(Comparator.comparing(NameNormalizer::createSortKey));
      for (int row = 0; row < cells.size(); row++) {
        assertThat(keys.get(categories.codes()[row]))
            .isEqualTo(NameNormalizer.normalizeName(cells.get(row), exactNames));
      }
    }
  }
}
