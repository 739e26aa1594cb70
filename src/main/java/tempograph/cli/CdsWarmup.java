package tempograph.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Runs the usual commands on tiny inputs. The launcher records the loaded classes for its class
 * data sharing (CDS) archive.
 */
final class CdsWarmup {
  /** An argument with a dot is a file name. The model is wide enough to reach the vector loops. */
  private static final List<String> COMMANDS =
      List.of(
          "--help",
          "events train --help",
          "series fit table.csv --lags auto -o series.model --device cpu",
          "series graph series.model -o out.csv",
          "series forecast series.model --horizon 2 -o out.csv",
          "series report series.model table.csv -o out.html --device cpu",
          "series backtest table.csv --transform none --lags 2 --refit 8 --device cpu",
          "series spillover series.model",
          "bench series --series 8 --lags 2 --rows 60 --seconds 1e-3 --device cpu",
          "events train log.csv --window day --hidden 16 --epochs 1 -o events.model --device cpu",
          "events graph events.model -o out.csv",
          "events evaluate events.model log.csv --device cpu --json",
          "events predict events.model log.csv --device cpu",
          "events simulate events.model --sequences 2 -o out.csv --device cpu",
          // A report simulates thousands of events, which takes a network minutes without C2.
          "events train log.csv --window day --model poisson -o poisson.model --device cpu",
          "events report poisson.model log.csv -o out.html --device cpu");

  private CdsWarmup() {}

  /** The only argument is a directory for temporary files. */
  public static void main(String[] arguments) throws IOException {
    Path directory = Path.of(arguments[0]);
    writeInputs(directory);
    var nullStream = new PrintStream(OutputStream.nullOutputStream());
    for (String command : COMMANDS) {
      String[] commandArguments =
          Arrays.stream(command.split(" "))
              .map(argument ->
                  argument.contains(".") ? directory.resolve(argument).toString() : argument)
              .toArray(String[]::new);
      if (Main.run(nullStream, System.err, false, commandArguments) != 0) {
        throw new IllegalStateException("CDS warm-up command failed: " + command);
      }
    }
    // As in Main. Exiting loads classes too.
    System.exit(0);
  }

  private static void writeInputs(Path directory) throws IOException {
    var random = new Random(0);
    var table = new StringBuilder("time,a,b,c\n");
    var log = new StringBuilder("time,type\n");
    LocalDateTime start = LocalDateTime.of(2024, 1, 1, 0, 0, 1);
    for (int row = 0; row < 60; row++) {
      table.append(start.toLocalDate().plusDays(row));
      random.doubles(3).forEach(value -> table.append(',').append(value));
      table.append('\n');
      log.append(start.plusHours(4L * row).plusMinutes(random.nextInt(200)));
      log.append(random.nextBoolean() ? ",a\n" : ",b\n");
    }
    Files.writeString(directory.resolve("table.csv"), table);
    Files.writeString(directory.resolve("log.csv"), log);
  }
}
