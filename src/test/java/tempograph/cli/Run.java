package tempograph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import tempograph.io.JsonReader;

/** The exit code and output of a command. */
record Run(int code, String out, String err) {
  /** An argument that starts with an at sign is a file in {@code directory}. */
  static Run of(Path directory, String line) {
    return of(directory, line, new ByteArrayOutputStream());
  }

  /** As {@link #of(Path, String)}, and keeps the bytes of standard output in {@code out}. */
  static Run of(Path directory, String line, ByteArrayOutputStream out) {
    String[] arguments =
        Arrays.stream(line.split(" "))
            .map(argument ->
                argument.startsWith("@")
                    ? directory.resolve(argument.substring(1)).toString()
                    : argument)
            .toArray(String[]::new);
    var err = new ByteArrayOutputStream();
    int code =
        Main.run(
            new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8), false, arguments);
    return new Run(code, out.toString(UTF_8), err.toString(UTF_8));
  }

  JsonReader json() {
    assertThat(code).as(err).isZero();
    assertThat(out).hasLineCount(1);
    return JsonReader.parse(out);
  }
}
