package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.JsonReader;

class EmbedCommandTest extends EventCommandFixture {
  @ParameterizedTest
  @CsvSource({"dates, --window day", "relative, --window 24 --model thp"})
  void embeddingsCountEachEventOnceAndDiffer(String log, String options) {
    runJson("train @%s %s -o @embedder%s".formatted(log, options, TINY));
    List<JsonReader> rows = runJson("embed @embedder @" + log).getObjects("embeddings");
    for (String kind : List.of("sequence", "type")) {
      assertThat(
              rows.stream()
                  .filter(row -> row.getString("kind").equals(kind))
                  .mapToDouble(row -> getDouble(row, "events"))
                  .sum())
          .isEqualTo(EVENTS.size());
    }
    assertThat(rows).filteredOn(row -> row.getString("kind").equals("sequence")).hasSize(30);
    assertThat(rows).extracting(row -> getDouble(row, "x8")).doesNotHaveDuplicates();
  }
}
