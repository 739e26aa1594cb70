package tempograph.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ConsoleTest {
  /** Two of ten steps, each of 40 seconds. */
  private static String captureOutput(boolean terminal) {
    var err = new ByteArrayOutputStream();
    var nanos = new AtomicLong();
    var console =
        new ConsoleProgressListener(new PrintStream(err, true, UTF_8), terminal, nanos::get);
    console.step(1, 10);
    console.epoch(1, 10, 0.5);
    nanos.set(40_000_000_000L);
    console.step(2, 10);
    console.notice("done");
    return err.toString(UTF_8);
  }

  @Test
  void aTerminalGetsABarThatANoticeErases() {
    assertThat(captureOutput(true))
        .isEqualTo(
            "\r\033[K[====                ]  20%, 5:20 left  Epoch 1/10: validation NLL 0.5000"
                + "\r\033[Kdone\n");
  }

  @Test
  void aResumedRunIsTimedFromWhereItStarts() {
    var err = new ByteArrayOutputStream();
    var nanos = new AtomicLong(7_000_000_000_000L);
    var console = new ConsoleProgressListener(new PrintStream(err, true, UTF_8), false, nanos::get);
    console.step(499, 1000);
    nanos.addAndGet(40_000_000_000L);
    console.step(500, 1000);
    assertThat(err.toString(UTF_8)).isEqualTo("Progress: 50%, 5:33:20 left\n");
  }

  @Test
  void aFileGetsPlainLines() {
    assertThat(captureOutput(false))
        .isEqualTo("Epoch 1/10: validation NLL 0.5000\nProgress: 20%, 5:20 left\ndone\n");
  }
}
