package tempograph.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;

/** Spark laid out from the jars of this test run, with two executor processes on loopback. */
record SparkHome(Path directory) {
  static final Path JAR = Path.of("target", "tempograph.jar").toAbsolutePath();
  static final Path LIBRARIES = JAR.resolveSibling("lib");

  /** Those of our libraries that Spark has too. The others must get there by --jars. */
  private static final String SHARED_LIBRARY_PATTERN =
      "(jackson-core|slf4j|snappy|zstd|lz4|arrow|flatbuffers|commons-(codec|compress|io|lang3)|stax2).*";

  static SparkHome create(Path directory) throws IOException {
    Path jars = Files.createDirectories(directory.resolve("jars"));
    Files.createFile(directory.resolve("RELEASE"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry).toAbsolutePath();
      String name = jar.getFileName().toString();
      boolean isProjectJar =
          jar.equals(JAR)
              || (Files.exists(LIBRARIES.resolve(name)) && !name.matches(SHARED_LIBRARY_PATTERN));
      if (name.endsWith(".jar") && !isProjectJar && !Files.exists(jars.resolve(name))) {
        Files.createSymbolicLink(jars.resolve(name), jar);
      }
    }
    return new SparkHome(directory);
  }

  /** Does what bin/spark-submit does. Standard output goes to the file {@code out}. */
  Process submit(List<String> arguments) throws IOException {
    String java = System.getProperty("java.home");
    var command = new ArrayList<>(List.of(java + "/bin/java", "-cp", directory + "/jars/*"));
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"));
    command.addAll(
        List.of("org.apache.spark.deploy.SparkSubmit", "--master", "local-cluster[2,1,1024]"));
    for (String setting :
        List.of(
            "spark.ui.enabled=false",
            "spark.driver.host=127.0.0.1",
            "spark.cores.max=2",
            "spark.local.dir=" + directory.resolve("scratch"))) {
      command.addAll(List.of("--conf", setting));
    }
    command.addAll(arguments);
    var builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(directory.resolve("out").toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME", java,
                "SPARK_HOME", directory.toString(),
                "SPARK_SCALA_VERSION", "2.13",
                "SPARK_LOCAL_IP", "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME", "localhost"));
    return builder.start();
  }

  /** What the executors have logged. */
  String readExecutorLogs() throws IOException {
    var text = new StringBuilder();
    try (Stream<Path> files = Files.walk(directory.resolve("work"))) {
      for (Path file : files.filter(each -> each.endsWith("stderr")).toList()) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }
}
