package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.io.JsonReader;

/** {@code -o -} in every command. */
class StandardOutputTest {
  private static final String TRAIN = "events train @log.csv --window 10 --hidden 4 --epochs 2";

  @TempDir static Path directory;

  @BeforeAll
  static void writeInputsAndModels() throws IOException {
    var random = new SplittableRandom(1);
    var log = new StringBuilder("time,type\n");
    var later = new StringBuilder("time,type\n");
    var table = new StringBuilder("time,x,y\n");
    for (int row = 0; row < 200; row++) {
      log.append(row + random.nextDouble() + (random.nextBoolean() ? ",a\n" : ",b\n"));
      later.append(200 + row + random.nextDouble() + (random.nextBoolean() ? ",a\n" : ",b\n"));
      table.append(row + "," + random.nextGaussian() + "," + random.nextGaussian() + "\n");
    }
    Files.writeString(directory.resolve("log.csv"), log);
    Files.writeString(directory.resolve("later.csv"), later);
    Files.writeString(directory.resolve("table.csv"), table);
    Run.of(directory, TRAIN + " -o @events --json").json();
    Run.of(directory, "series fit @table.csv --lags 1 -o @series --json").json();
  }

  @AfterEach
  void assertNoFileInWorkingDirectory() {
    assertThat(Path.of("").toAbsolutePath().toFile().list())
        .noneMatch(name -> name.startsWith("-") || name.startsWith(".tempograph"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        TRAIN,
        TRAIN + " --json",
        "events search @log.csv --window 10 --model hawkes --intervals 1,2",
        "events evaluate @events @log.csv",
        "events update @events @later.csv",
        "events graph @events",
        "events explain @events @log.csv",
        "events anomalies @events @log.csv",
        "events predict @events @log.csv",
        "events simulate @events --sequences 3 --json",
        "events report @events @log.csv",
        "series fit @table.csv --lags 1",
        "series forecast @series",
        "series graph @series --all",
        "series impulse @series",
        "series spillover @series",
        "series simulate @series --rows 5",
        "series report @series @table.csv"
      })
  void standardOutputHasExactlyTheBytesOfTheFile(String command) {
    Run toFile = Run.of(directory, command + " -o @expected.csv");
    var bytes = new ByteArrayOutputStream();
    Run toStream = Run.of(directory, command + " -o -", bytes);

    assertThat(toFile.code()).as(toFile.err()).isZero();
    assertThat(toStream.code()).as(toStream.err()).isZero();
    assertThat(directory.resolve("expected.csv"))
        .isNotEmptyFile()
        .hasBinaryContent(bytes.toByteArray());
  }

  @Test
  void metricsTakeStandardOutputAndJsonMovesToStandardError() {
    Run run = Run.of(directory, TRAIN + " -o @other --metrics - --json");
    assertThat(run.out().lines())
        .extracting(line -> JsonReader.parse(line).getNumber("epoch").intValue())
        .containsExactly(1, 2);
    assertThat(JsonReader.parse(run.err().lines().toList().getLast()).getNumber("epochs"))
        .isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"demo", TRAIN + " --resume", TRAIN + " --metrics -"})
  void rejectsCommandThatNeedsSeveralOutputs(String command) {
    Run run = Run.of(directory, command + " -o -");
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
  }
}
