package tempograph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands that the README shows, verbatim, on files with known graphs. */
class ReadmeIT {
  private static final List<String> BOROUGHS = List.of("BRONX", "QUEENS", "BROOKLYN");

  @TempDir static Path directory;
  private static final Map<String, String> outputsByCommand = new LinkedHashMap<>();

  @BeforeAll
  static void runTheCommands() throws Exception {
    Path launcher = directory.resolve("tempograph");
    Files.createSymbolicLink(launcher, Path.of("tempograph").toAbsolutePath());
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(directory.resolve("crashes.csv.gz")))) {
      out.write(generateCrashes(LocalDate.of(2023, 3, 1), 60).getBytes(UTF_8));
    }
    Files.writeString(
        directory.resolve("next-year.csv"), generateCrashes(LocalDate.of(2024, 3, 1), 20));
    Files.writeString(
        directory.resolve("today.csv"), generateCrashes(LocalDate.of(2024, 6, 20), 1));
    Files.writeString(directory.resolve("cases.csv"), generateCases());
    String readme = Files.readString(Path.of("README.md")).replace("\\\n", "");
    for (String line :
        readme.lines().filter(each -> each.startsWith("    ./tempograph")).toList()) {
      Run run = Shell.run(directory, line);
      assertThat(run.code()).as("%s%n%s", line, run.err()).isZero();
      outputsByCommand.put(line.strip(), run.out());
    }
    Files.delete(launcher); // Or JUnit warns of a link that points outside the directory.
  }

  /** Each crash in the Bronx is followed by one in Queens. */
  private static String generateCrashes(LocalDate first, int dayCount) {
    var random = new Random(dayCount);
    var format = DateTimeFormatter.ofPattern("MM/dd/yyyy,H:mm,", Locale.ROOT);
    var rows = new StringBuilder("CRASH_DATE,CRASH_TIME,BOROUGH\n");
    for (int crash = 0; crash < 24 * dayCount; crash++) {
      LocalDateTime time =
          first.plusDays(crash / 24).atTime(8, 0).plusMinutes(random.nextInt(15 * 60 - 10));
      String borough = BOROUGHS.get(random.nextInt(BOROUGHS.size()));
      rows.append(format.format(time)).append(borough).append('\n');
      if (borough.equals("BRONX")) {
        rows.append(format.format(time.plusMinutes(2 + random.nextInt(5)))).append("QUEENS\n");
      }
    }
    return rows.toString();
  }

  /** The south follows the north a week later, and the north's last count is 130. */
  private static String generateCases() {
    var random = new Random(1);
    var rows = new StringBuilder("week,north,south\n");
    double north = 100;
    for (int week = 0; week < 150; week++) {
      double south = north + random.nextGaussian();
      north = week == 149 ? 130 : 100 + 10 * random.nextGaussian();
      rows.append(LocalDate.of(2021, 1, 4).plusWeeks(week) + "," + north + "," + south + "\n");
    }
    return rows.toString();
  }

  private static String getOutput(String command) {
    List<String> lines =
        outputsByCommand.keySet().stream()
            .filter(line -> line.startsWith("./tempograph " + command))
            .toList();
    assertThat(lines).as("the README's " + command).hasSize(1);
    return outputsByCommand.get(lines.getFirst());
  }

  @Test
  void theDemoShowsBothModels() {
    assertThat(getOutput("demo")).contains("Found 6 of 6 true edges", "true coefficients");
  }

  @Test
  void theEventExampleFindsTheEdgeAndPredictsTheNextEvents() throws IOException {
    assertThat(Files.readAllLines(directory.resolve("crashes-graph.csv")))
        .filteredOn(row -> row.contains(",true,"))
        .isNotEmpty()
        .allMatch(row -> row.contains(",BRONX,QUEENS,"));
    assertThat(getOutput("events evaluate")).containsPattern("; gain 0\\.[1-9]");
    assertThat(getOutput("events predict").lines())
        .hasSize(1 + BOROUGHS.size())
        .first()
        .asString()
        .contains("expected_count");
    assertThat(directory.resolve("crashes.html")).content(UTF_8).contains("BRONX", "</html>");
  }

  @Test
  void theSeriesExampleFindsTheEdgeAndForecastsWithIt() throws IOException {
    assertThat(directory.resolve("cases.graphml")).content(UTF_8).containsOnlyOnce("<edge ");
    List<String> forecast = Files.readAllLines(directory.resolve("forecast.csv"));
    assertThat(forecast).hasSize(1 + 8 * 2);
    assertThat(forecast.get(2)).matches("2023-11-20,south,(129|130)\\..*");
    assertThat(getOutput("series backtest")).contains("own lags", "coverage");
    assertThat(directory.resolve("cases.html")).content(UTF_8).contains("north", "</html>");
  }
}
