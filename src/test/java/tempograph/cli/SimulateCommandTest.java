package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.JsonReader;

class SimulateCommandTest extends EventCommandFixture {
  @ParameterizedTest
  @CsvSource({
    "dates, --window 08:00-20:00 --model hawkes",
    "dates, --window 22:00-06:00 --model hawkes --zone America/New_York",
    "dates, --window 5m --model hawkes",
    "hours, --window 24 --model hawkes",
    "hours, --window 24 --model lognormmix",
    "clock, --window day --model rmtpp",
    "dates, --window day --model thp",
    "hours, --window 24 --model fullynn",
    "unix, --window week --model hawkes",
    "marked, '--window 24 --marks size,region'",
    "easy, --model exponential",
    "relative, --window 24 --clocks own"
  })
  void simulatedLogPassesKsTestAndIsValidInput(String log, String options) {
    runJson("train @%s %s -o @model%s".formatted(log, options, TINY));
    // The bound needs about 12,000 events, and after one epoch a model's rate is not its log's.
    JsonReader pilot = runJson("simulate @model -o @simulated.csv --sequences 200");
    int windowCount = (int) (12_000 * 200 / getDouble(pilot, "events"));
    JsonReader simulated = runJson("simulate @model -o @simulated.csv --sequences " + windowCount);
    JsonReader score = runJson("evaluate @model @simulated.csv --metrics ks");
    assertThat(getDouble(score, "ks")).isLessThan(0.02);
    assertThat(getDouble(score, "events"))
        .isEqualTo(getDouble(simulated, "events") - (log.equals("easy") ? windowCount : 0));

    runJson("simulate @model -o @later.csv --sequences 20 --horizon 99 --after @" + log);
    assertThat(runJson("evaluate @model @later.csv --metrics nll").has("nll")).isTrue();
    runJson("simulate @model -o @few.csv --sequences " + (windowCount / 50 + 3));
    assertThat(runJson("predict @model @few.csv").getObjects("predictions")).isNotEmpty();
  }

  @Test
  void aSimulationDependsOnTheSeedAlone() {
    String line = "simulate @network --sequences 40 --threads ";
    assertThat(run(line + 1).out())
        .startsWith("sequence,time,type\n1,")
        .isEqualTo(run(line + 3).out())
        .isNotEqualTo(run(line + "1 --seed 1").out());
    assertThat(run(line + 1).out()).startsWith(run("simulate @network --sequences 5").out());
  }
}
