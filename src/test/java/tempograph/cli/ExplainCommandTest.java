package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the training log, each {@code =a} triggers a b after about 0.01, and that a c after 0.02. */
class ExplainCommandTest {
  @TempDir static Path directory;

  private static Run run(String line) {
    return Run.of(directory, "events " + line + " --device cpu");
  }

  @BeforeAll
  static void trainModels() throws IOException {
    var random = new SplittableRandom(1);
    var lines = new ArrayList<>(List.of("time,type"));
    for (double time : random.doubles(600, 0, 1200).toArray()) {
      double second = time + random.nextDouble(0.008, 0.012);
      lines.addAll(
          List.of(time + ",=a", second + ",b", (second + random.nextDouble(0.016, 0.024)) + ",c"));
    }
    Files.write(directory.resolve("train.csv"), lines);
    for (String model : List.of("static", "hawkes", "poisson")) {
      run("train @train.csv --window 10 --hidden 8 --components 4 --epochs 12 --json --model %s -o @%1$s"
              .formatted(model))
          .json();
    }
    Files.writeString(directory.resolve("first.csv"), "time,type\n10.015,c\n5,\n1,=a\n7,unknown\n");
    Files.writeString(
        directory.resolve("second.csv"), "time,type\n9.985,=a\n9.995,b\n6,=a\n15,=a\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"static", "hawkes"})
  void rowsCountSkippedRowsAndContinueAcrossFiles(String model) throws IOException {
    Run run =
        run(
            "explain @"
                + model
                + " @first.csv @second.csv --from 2 --skip-unknown-types --incidents"
                + " @incidents.csv");

    assertThat(run.out().replaceAll(",(0\\.[5-9]\\d*|1),(\\d)\n", ",P,$2\n"))
        .as(run.err())
        .isEqualTo(
            """
            row,sequence,time,type,parent_row,parent_probability,root_row
            1,,10.015,c,6,P,5
            5,,9.985,'=a,,P,5
            6,,9.995,b,5,P,5
            7,,6,'=a,,P,7
            8,,15,'=a,,P,8
            """);
    assertThat(Files.readString(directory.resolve("incidents.csv")))
        .isEqualTo(
            """
            root_row,sequence,type,from,to,span,size
            5,,'=a,9.985,10.015,0.03,3
            7,,'=a,6,6,0,1
            8,,'=a,15,15,0,1
            """);
  }

  @Test
  void jsonOmitsTheParentOfARoot() {
    assertThat(run("explain @static @second.csv --json").json().getObjects("events"))
        .extracting(event -> event.has("parent_row"))
        .containsExactly(false, true, false, false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "@poisson @second.csv | a poisson model has no graph",
        "@static @second.csv -o @same.csv --incidents @same.csv | need different files",
        "@static @second.csv --incidents - | need different files",
        "@static @second.csv --incidents @second.csv | is an input"
      })
  void badArgumentsAreInputErrors(String arguments, String message) {
    Run run = run("explain " + arguments);
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains(message);
  }
}
