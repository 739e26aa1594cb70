package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the archive and the Maven artifact away from the checkout. */
class PackagesIT {
  @TempDir static Path directory;
  private static Path installed;

  private static String readManifestValue(String key) throws IOException {
    try (var jar = new JarFile("target/tempograph.jar")) {
      return jar.getManifest().getMainAttributes().getValue(key);
    }
  }

  private static String runAndGetOutput(String command) throws IOException, InterruptedException {
    String version = readManifestValue("Implementation-Version");
    Run run = Shell.run(directory, "set -e; version=" + version + "\n" + command);
    assertThat(run.code()).as(run.out() + run.err()).isZero();
    return run.out();
  }

  private static List<String> listJarEntries(String name) throws IOException {
    try (var jar = new JarFile("target/" + name)) {
      return jar.stream().map(ZipEntry::getName).toList();
    }
  }

  @BeforeAll
  static void unpack() throws Exception {
    installed = Files.createDirectory(directory.resolve("my tools"));
    runAndGetOutput(
        """
        tar -xf "$BUILT/tempograph-$version.tar.gz" -C 'my tools' --strip-components 1
        ln -s 'my tools/bin/tempograph' link
        """);
  }

  @Test
  void runsThroughALinkOnARuntimeAndWritesOnlyToTheCache() throws Exception {
    String results =
        runAndGetOutput(
            """
            mkdir -p runtime/bin
            cp "$JAVA_HOME/release" runtime
            printf '#!/bin/bash\\necho >>started; exec %q "$@"' "$JAVA_HOME/bin/java" >runtime/bin/java
            chmod +x runtime/bin/java
            export JAVA_HOME=$PWD/runtime
            models=$PROJECT/src/test/resources/models
            ./link series forecast "$models/series-v1.safetensors" --horizon 1
            rm started
            TEMPOGRAPH_JAVA_OPTS=-Xlog:class+load:file=loaded \\
              ./link events predict "$models"/events-v1.{safetensors,csv}
            find 'my tools' -newer link >written
            """);
    assertThat(results).contains("mean", "probability");
    assertThat(directory.resolve("started")).content().hasLineCount(1);
    assertThat(directory.resolve("written")).isEmptyFile();
    assertThat(Files.readAllLines(directory.resolve("loaded")))
        .filteredOn(line ->
            line.matches(".* (picocli.CommandLine|tempograph.events.inference.Predictor) .*"))
        .hasSize(2)
        .allMatch(line -> line.endsWith("shared objects file"));
  }

  @Test
  void runsWhereNoCacheCanBeMade() throws Exception {
    assertThat(Shell.run(directory, "XDG_CACHE_HOME=/dev/null ./link --version"))
        .isEqualTo(
            new Run(0, "tempograph " + readManifestValue("Implementation-Version") + "\n", ""));
  }

  @Test
  void holdsTheLicenceAndJustTheLibrariesThatTheJarNames() throws IOException {
    assertThat(installed.resolve("LICENSE")).isNotEmptyFile();
    assertThat(installed.resolve("NOTICE")).isNotEmptyFile();
    try (Stream<Path> libraries = Files.list(installed.resolve("lib"))) {
      assertThat(libraries.map(jar -> "lib/" + jar.getFileName()))
          .containsExactlyInAnyOrder(readManifestValue("Class-Path").split(" "));
    }
  }

  @Test
  void holdsTheTextOfEachLicenceThatTheNoticeNames() throws IOException {
    // The licence is the second column of the table, whose columns start at fixed offsets.
    List<String> licences =
        Files.readAllLines(installed.resolve("NOTICE")).stream()
            .dropWhile(line -> !line.startsWith("Library  "))
            .skip(1)
            .takeWhile(line -> !line.isEmpty())
            .map(line -> line.substring(29).replaceFirst(" .*", ""))
            .filter(name -> !name.equals("Apache-2.0"))
            .toList();
    assertThat(licences)
        .contains("MIT")
        .allSatisfy(
            name -> assertThat(installed.resolve("licenses/" + name + ".txt")).isNotEmptyFile());
  }

  @Test
  void completesCommandsAndOptions() throws Exception {
    String completions =
        runAndGetOutput(
            """
            set +e
            source 'my tools/completion/tempograph.bash'
            offer() {
              COMP_WORDS=(tempograph "$@") COMP_CWORD=$# COMP_LINE="tempograph $*"
              _complete_tempograph
              echo "${COMPREPLY[@]}"
            }
            offer events pre
            offer series fit --la
            """);
    assertThat(completions.lines()).containsExactly("predict", "--lags");
  }

  /** The artifact goes to a repository of its own, behind which the user's is only read. */
  @Test
  void anotherProjectTrainsBothModelsWithTheArtifact() throws Exception {
    String printed =
        runAndGetOutput(
            """
            artifact=repository/tempograph/tempograph/$version/tempograph-$version
            mkdir -p "${artifact%%/*}"
            cp "$BUILT/tempograph.jar" "$artifact.jar"
            cp "$PROJECT/pom.xml" "$artifact.pom"
            cp -R "$PROJECT/src/test/consumer" .
            MAVEN_OPTS=-XX:TieredStopAtLevel=1 "$PROJECT/mvnw" -B -q -f consumer \\
              -Dmaven.repo.local="$PWD/repository" -Dmaven.repo.local.tail='%s' \\
              -Dtempograph.version="$version" compile exec:exec
            """
                .formatted(System.getProperty("localRepository")));
    assertThat(printed.lines()).contains("next event: reply", "next flow: 6");
  }

  @Test
  void theJavadocShowsTheApiAloneAndTheSourcesShowAll() throws IOException {
    assertThat(listJarEntries("tempograph-javadoc.jar"))
        .contains(
            "tempograph/events/EventModel.html",
            "tempograph/series/SeriesModel.html",
            "tempograph/compute/Devices.html",
            "tempograph/io/InputException.html")
        .doesNotContain(
            "tempograph/compute/kernel/Backend.html",
            "tempograph/events/data/read/EventTable.html");
    assertThat(listJarEntries("tempograph-sources.jar"))
        .contains("tempograph/compute/kernel/Backend.java");
  }
}
