package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.JsonReader;

class ReportCommandsTest {
  @TempDir static Path directory;

  @BeforeAll
  static void copyTheModels() throws IOException {
    for (String kind : List.of("events", "series")) {
      Path model = Path.of("src/test/resources/models", kind + "-v1.safetensors");
      Files.copy(model, directory.resolve(kind));
      Files.copy(model.resolveSibling(kind + "-v1.csv"), directory.resolve(kind + ".csv"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "events report @events @events.csv, events.csv",
    "series report @series @series.csv --horizon 2 --level 0.8 --title Sales, Sales"
  })
  void reportContainsNoDirectoryName(String line, String title) {
    JsonReader result = Run.of(directory, line + " -o @page.html --json").json();
    List<String> findings = result.getList("findings", String.class);
    assertThat(Path.of(result.getString("output")))
        .content()
        .contains("\"title\":\"" + title + "\"", findings.getFirst())
        .doesNotContain(directory.getFileName().toString());
    assertThat(Run.of(directory, line + " -o @page.html").out()).contains(findings);
  }

  @ParameterizedTest
  @CsvSource({
    "events report @events @events.csv -o @events.csv, is an input",
    "events report @series @events.csv -o @x, not a Tempograph event model",
    "series report @series @series.csv -o @series, is an input",
    "series report @series @series.csv -o @x --horizon 1001, --horizon must be",
    "series report @series @series.csv -o @x --level 90, between 0 and 1",
    "series report @series @events.csv -o @x, no column"
  })
  void usageErrorNamesCause(String line, String message) {
    Run run = Run.of(directory, line);
    assertThat(run.err()).contains(message);
    assertThat(run.code()).isEqualTo(2);
    assertThat(directory.resolve("x")).doesNotExist();
  }
}
