package tempograph.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs Bash as a user would. {@code $PROJECT} is the checkout, and {@code $BUILT} its target/. */
final class Shell {
  private Shell() {}

  static Run run(Path directory, String command) throws IOException, InterruptedException {
    var builder =
        new ProcessBuilder("bash", "-c", command)
            .directory(directory.toFile())
            .redirectOutput(directory.resolve("out").toFile())
            .redirectError(directory.resolve("err").toFile());
    builder.environment().put("PROJECT", Path.of("").toAbsolutePath().toString());
    builder.environment().put("BUILT", Path.of("target").toAbsolutePath().toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("XDG_CACHE_HOME", directory.resolve("cache").toString());
    builder.environment().put("LC_ALL", "C");
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    int code = builder.start().waitFor();
    return new Run(
        code,
        Files.readString(directory.resolve("out")),
        Files.readString(directory.resolve("err")));
  }
}
