package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import tempograph.io.JsonReader;
import tempograph.series.Panel;
import tempograph.series.Truth;

class SeriesCommandsTest {
  private static final List<String> NAMES = List.of("=SUM(A1)", "<script>", "a\"b\\");

  @TempDir static Path directory;

  private static Run run(String line) {
    return Run.of(directory, line);
  }

  @BeforeAll
  static void fitATable() throws IOException {
    Panel panel = Truth.ring(3, 1).simulate(300, 0, 0);
    var lines = new ArrayList<>(List.of("week,=SUM(A1),<script>,\"a\"\"b\\\""));
    for (int row = 0; row < 300; row++) {
      lines.add(
          "%s,%s,%s,%s"
              .formatted(
                  LocalDate.of(2019, 1, 7).plusWeeks(row),
                  9 + panel.value(row, 0),
                  9 + panel.value(row, 1),
                  9 + panel.value(row, 2)));
    }
    Files.write(directory.resolve("table.csv"), lines);
    Files.writeString(directory.resolve("truth.csv"), "lag,source,target,coefficient\n1,1,2,0.5\n");
    Files.writeString(directory.resolve("segments.csv"), "Series;Segment\n1;a\n2;A\n");
    JsonReader fit = run("series fit @table.csv -o @model --lags auto --json").json();
    assertThat(fit.keys())
        .contains("device", "rows", "sweeps", "converged", "elbo", "spectral_radius", "seconds");
    assertThat(fit.getList("series", String.class)).isEqualTo(NAMES);
    assertThat(List.of(fit.getNumber("lags"), fit.getNumber("selected"))).containsExactly(1, 6);
  }

  @Test
  void forecastsFromTheModelOrFromATable() throws IOException {
    assertThat(run("series forecast @model --horizon 2 -o @forecast.csv").out()).contains("6 rows");
    String forecast = Files.readString(directory.resolve("forecast.csv"));
    assertThat(forecast).startsWith("time,series,mean,lower,upper\n2024-10-07,'=SUM(A1),");
    assertThat(run("series forecast @model @table.csv --horizon 2").out()).isEqualTo(forecast);

    run("series fit @table.csv -o @logs --lags 1 --log --json").json();
    Run logged = run("series forecast @logs --json");
    assertThat(logged.err()).contains("median");
    assertThat(logged.json().getObjects("forecasts")).hasSize(3);
  }

  @Test
  void namesAreEscapedInEveryGraphFormat() throws Exception {
    assertThat(run("series graph @model --all").out())
        .startsWith("lag,source,target,coefficient,probability\n1,'=SUM(A1),'=SUM(A1),0.")
        .hasLineCount(10);
    run("series graph @model -o @graph.dot --json").json();
    assertThat(directory.resolve("graph.dot"))
        .content()
        .contains("\"<script>\" -> \"a\\\"b\\\\\" [lag=\"1\", ");
    run("series graph @model -o @graph.GraphML --json").json();
    var xml =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(directory.resolve("graph.GraphML").toFile());
    NodeList nodes = xml.getElementsByTagName("node");
    assertThat(IntStream.range(0, 3).mapToObj(i -> ((Element) nodes.item(i)).getAttribute("id")))
        .isEqualTo(NAMES);
    assertThat(xml.getElementsByTagName("edge").getLength()).isEqualTo(6);
  }

  @Test
  void otherCommandsWriteExpectedKeys() {
    assertThat(run("series impulse @model --horizon 2").out())
        .startsWith("horizon,source,target,response,lower,upper\n0,")
        .hasLineCount(28);
    assertThat(run("series spillover @model --json").json().getNumber("total").doubleValue())
        .isBetween(5.0, 25.0);
    assertThat(run("series spillover @model").out()).contains("Total spillover");
    JsonReader backtest =
        run("series backtest @table.csv --lags 1 --test 2024-01-01 --refit 20 --json").json();
    assertThat(backtest.keys()).contains("mse", "ar_mse", "naive_mse", "coverage");
    assertThat(List.of(backtest.getNumber("test_rows"), backtest.getNumber("fits")))
        .containsExactly(40, 2);
    assertThat(backtest.getObjects("segments").getFirst().keys())
        .contains("name", "mape", "nrmse", "in_sample");
    assertThat(run("series backtest @table.csv --lags 1 --horizon 2").out())
        .contains("own lags", "step 2");
    JsonReader study =
        run("series study @truth.csv --rows 200 --lags 2 --replications 3 --segments @segments.csv"
                + " --json")
            .json();
    assertThat(study.getNumber("tpr").doubleValue()).isEqualTo(100);
    assertThat(study.keys()).contains("fpr", "model_size", "mspe", "seconds_per_fit");
    assertThat(
            run("bench series --series 3 --lags 2 --rows 50 --seconds 0.01 --json").json().keys())
        .contains("device", "seconds_per_fit", "sweeps");
  }

  @ParameterizedTest
  @CsvSource({"@model, 6", "@truth.csv, 1"})
  void aFitOfASimulationFindsItsEdges(String source, int edgeCount) {
    run("series simulate " + source + " --rows 2000 -o @rows.csv --json").json();
    JsonReader fit = run("series fit @rows.csv -o @again --lags 1 --json").json();
    assertThat(List.of(fit.getNumber("rows"), fit.getNumber("selected")))
        .containsExactly(2000, edgeCount);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          series fit @table.csv -o @table.csv | is an input
          series fit @table.csv -o @segments.csv --segments @segments.csv | is an input
          series fit @table.csv -o @x --lags 0 | --lags must be
          series fit @table.csv -o @x --lags 7000 | limit of 20,000
          series fit @table.csv -o @x --columns nope | no column 'nope'
          series fit @table.csv -o @x --segments @segments.csv | no segment for '=SUM(A1)'
          series fit @table.csv -o @x --segments @truth.csv | needs the columns series,segment
          series forecast @table.csv | not a model file
          series forecast @model -o @model | is an input
          series forecast @model --level 90 | between 0 and 1
          series forecast @model --horizon 0 | --horizon must be
          series graph @model -o @graph.png | .graphml
          series backtest @table.csv --test 2030-01-01 | must leave rows
          series simulate @table.csv --rows 5 | needs the columns lag,
          events graph @model | not a Tempograph event model
          """)
  void usageErrorNamesCause(String line, String message) {
    Run run = run(line);
    assertThat(run.err()).contains(message);
    assertThat(run.code()).isEqualTo(2);
    assertThat(directory.resolve("x")).doesNotExist();
  }
}
