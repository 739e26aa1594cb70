package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.io.JsonReader;

/** Runs the launcher in a stub checkout, whose build copies the real jar. */
class LauncherIT {
  @TempDir Path directory;
  private Path checkout;

  @BeforeEach
  void createCheckout() throws IOException {
    checkout = directory.resolve("my checkout");
    Files.createDirectories(checkout.resolve("kernels"));
    Files.copy(
        Path.of("tempograph"), checkout.resolve("tempograph"), StandardCopyOption.COPY_ATTRIBUTES);
    Path resources = Path.of("src/main/resources/tempograph");
    Files.createDirectories(checkout.resolve(resources));
    for (String name : new String[] {"jvm.options", "process.options"}) {
      Files.copy(resources.resolve(name), checkout.resolve(resources).resolve(name));
    }
    Files.createSymbolicLink(directory.resolve("link"), checkout.resolve("tempograph"));
    // An empty class archive spares each test the creation of one, which PackagesIT covers.
    writeBuildStub(
        """
        echo noise
        cp -R "$BUILT/tempograph.jar" "$BUILT/lib" target/
        touch -r target/tempograph.jar target/classes-%s.jsa\
        """
            .formatted(System.getProperty("java.version")));
  }

  private void writeBuildStub(String script) throws IOException {
    Path wrapper = Files.writeString(checkout.resolve("mvnw"), "#!/bin/sh\n" + script + "\n");
    assertThat(wrapper.toFile().setExecutable(true)).isTrue();
  }

  private Run runShell(String command) throws IOException, InterruptedException {
    return Shell.run(directory, command);
  }

  @Test
  void buildsOnlyWhenStaleAndHidesBuildOutput() throws Exception {
    Run first = runShell("./link devices --device cpu --json");
    assertThat(first.err()).startsWith("Building").hasLineCount(1);
    assertThat(first.out()).hasLineCount(1).startsWith("{\"devices\"");
    assertThat(runShell("./link --version").err()).isEmpty();

    Path kernel = Files.writeString(checkout.resolve("kernels/new.cu"), "");
    Files.setLastModifiedTime(kernel, FileTime.from(Instant.now().plusSeconds(5)));
    writeBuildStub("echo 'no such symbol'; exit 1");
    Run broken = runShell("./link --version");
    assertThat(broken.code()).isEqualTo(1);
    assertThat(broken.out()).isEmpty();
    assertThat(broken.err()).contains("no such symbol", "the build failed");
  }

  @Test
  void rejectsAnOlderOrMissingJava() throws Exception {
    Run older =
        runShell(
            """
            mkdir -p old/bin && install /dev/null old/bin/javac
            echo 'JAVA_VERSION="17.0.2"' >old/release
            JAVA_HOME=old ./link --version
            """);
    String remedy = "Set JAVA_HOME to Java 25 or later, as a JDK.\n";
    assertThat(older).isEqualTo(new Run(1, "", "error: old is Java 17.0.2. " + remedy));
    assertThat(runShell("JAVA_HOME=absent ./link --version"))
        .isEqualTo(new Run(1, "", "error: found no usable Java in absent. " + remedy));
  }

  @Test
  void takesJavaFromThePathAndShowsItsOtherWarnings() throws Exception {
    Run run =
        runShell(
            """
            PATH=$JAVA_HOME/bin:$PATH JAVA_HOME= TEMPOGRAPH_JAVA_OPTS=--enable-native-access=absent \\
              ./link --version 2>&1 | cat
            """);
    assertThat(run.out()).contains("WARNING: Unknown module: absent").doesNotContain("incubator");
  }

  @Test
  void supportsPipesAndNonAsciiNamesAndPropagatesExitCode() throws Exception {
    Run trained =
        runShell(
            """
            u=$(printf '\\303\\274')
            (echo "time,K$u"; seq -f "%g,Z${u}rich" 100) |
              ./link events train /dev/stdin --type "K$u" -o "$u" --hidden 2 --epochs 1 --json &&
              test -f "$u"
            """);
    assertThat(trained.code()).as(trained.err()).isZero();
    assertThat(JsonReader.parse(trained.out()).getList("types", String.class))
        .containsExactly("Zürich");
    assertThat(trained.err()).doesNotContain("WARNING");
    assertThat(runShell("./link events train absent.csv -o model"))
        .isEqualTo(new Run(2, "", "error: absent.csv: no such file\n"));
  }
}
