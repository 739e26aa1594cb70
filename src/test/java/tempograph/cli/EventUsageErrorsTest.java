package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventUsageErrorsTest extends EventCommandFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "predict @hawkes @dates --at soon | --at",
        "predict @hawkes @dates --at 1999-01-01 | no event up to",
        "predict @hawkes @dates --horizon 0 | --horizon",
        "predict @hawkes @dates --horizon 1e30 | shorter one",
        "predict @network @relative --horizon 2h | plain numbers",
        "predict @hawkes @dates -o @dates | is an input",
        "evaluate @hawkes @dates -o @hawkes | is an input",
        "evaluate @hawkes @dates --metrics auc | --metrics",
        "simulate @hawkes --sequences 0 | --sequences",
        "simulate @hawkes --horizon 1d | need --after",
        "compare @dates --splits 0 | --splits",
        "compare @dates --window 1000d | shorter --window",
        "search @dates --hidden 8 | lists such as",
        "search @dates --hidden 8,9999 | --hidden"
      })
  void usageErrorNamesCauseAndWritesNothing(String line, String cause) {
    Run run = run(line);
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains(cause);
    assertThat(run.out()).isEmpty();
  }
}
