package tempograph.series;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static tempograph.series.Fits.createOptions;
import static tempograph.series.Fits.fit;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Long tables, calendars, missing values, holidays, new rows and scenarios. */
class TableLayoutsTest {
  private static final Path CASES = Path.of("src/test/resources/series");
  private static final Panel RING = Truth.ring(3, 1).simulate(400, 0, 5);
  private static final LocalDate FIRST_DAY = LocalDate.of(2023, 1, 1);

  @TempDir Path directory;
  private final List<String> notices = new ArrayList<>();

  private Panel read(Path file, ReadOptions options) {
    return Panel.read(file, options, notices::add);
  }

  /** Writes a daily table with the cells that {@code cells} gives for each row of a range. */
  private Path writeTable(String header, int firstRow, int endRow, IntFunction<String> cells)
      throws IOException {
    Stream<String> rows =
        IntStream.range(firstRow, endRow)
            .mapToObj(row -> FIRST_DAY.plusDays(row) + "," + cells.apply(row));
    return Files.write(
        Files.createTempFile(directory, "table", ".csv"),
        Stream.concat(Stream.of("date," + header), rows).toList());
  }

  private SeriesModel reload(SeriesModel model) {
    model.save(directory.resolve("model"));
    return SeriesModel.load(directory.resolve("model"));
  }

  private static List<Forecast.Point> forecast(SeriesModel model, int horizon) {
    return model.forecast(horizon, 0.9, 0).points();
  }

  @ParameterizedTest
  @CsvSource({
    "open-hours.csv,, 2024-01-11T07:00:00, 2024-01-11T08:00:00",
    "yyyyww.csv,, 2021-05-03, 2021-05-10",
    "year-week.csv,, 2021-05-03, 2021-05-10",
    "period-index.parquet,, 2024-04-30, 2024-05-01",
    "tokyo.parquet,, 2024-04-30, 2024-05-01",
    "local-months.csv,, 2022-11-01, 2022-12-01",
    "long-format.csv,, 2024-02-10, 2024-02-11",
    "dst-repeat.csv, Europe/Berlin, 2022-10-31T22:00:00Z, 2022-10-31T23:00:00Z"
  })
  void continuesCalendar(String name, ZoneId zone, String firstTime, String secondTime) {
    Path file = CASES.resolve(name);
    SeriesModel model =
        reload(fit(read(file, ReadOptions.DEFAULT.withZone(zone)), createOptions(1)));
    assertThat(forecast(model, 2).stream().map(Forecast.Point::time).distinct())
        .containsExactly(firstTime, secondTime);
    assertThat(forecast(model.after(file, notices::add), 2)).isEqualTo(forecast(model, 2));
    assertThat(notices).isEmpty();
  }

  @Test
  void repeatedTimeNamesZoneAndLongFormat() {
    assertThatThrownBy(() -> read(CASES.resolve("dst-repeat.csv"), ReadOptions.DEFAULT))
        .hasMessageContainingAll("`zone`", "`id`");
  }

  @Test
  void pivotsLongTableAndRejectsRepeatedCell() throws IOException {
    String text = "shop,day,sold,promo\nb,2,5,true\na,1,3,false\nb,1,4,FALSE\na,2,6,true\n";
    ReadOptions options =
        ReadOptions.DEFAULT.withLongFormat("shop", "sold").withTime("day").withExogenous("promo");
    var csv = new ByteArrayOutputStream();
    read(Files.writeString(directory.resolve("long.csv"), text), options).writeCsv(csv);
    assertThat(csv.toString(UTF_8).lines())
        .containsExactly("day,a,b,promo", "1,3.0,4.0,0.0", "2,6.0,5.0,1.0");
    assertThatThrownBy(() ->
            read(Files.writeString(directory.resolve("long.csv"), text + "a,2,7,true"), options))
        .hasMessageContainingAll("line 6", "'a'");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 2, 2",
    "1999, 2000, 2000",
    "20240131, 20240201, 2024-02-01",
    "45292, 45293, 2024-01-02"
  })
  void longTableTakesNumericTimesAndGroupedIds(String first, String second, String expected)
      throws IOException {
    String text = "Unique_ID,DS,Y\na,%1$s,3\n,%2$s,6\nb,%1$s,4\n,%2$s,5\n".formatted(first, second);
    Panel panel = read(Files.writeString(directory.resolve("long.csv"), text), ReadOptions.DEFAULT);
    assertThat(panel.series()).containsExactly("a", "b");
    assertThat(panel.time(1)).isEqualTo(expected);
    assertThat(panel.aligned.values()).isDeepEqualTo(new double[][] {{3, 4}, {6, 5}});
  }

  @Test
  void newRowsAfterLongGapKeepFittedHistory() throws IOException {
    IntFunction<String> cells =
        row -> row >= 100 && row < 110 ? "," : RING.value(row, 0) + "," + RING.value(row, 1);
    SeriesModel model =
        fit(read(writeTable("a,b", 0, 100, cells), ReadOptions.DEFAULT), FitOptions.DEFAULT);
    assertThat(forecast(model.after(writeTable("a,b", 110, 113, cells), notices::add), 2))
        .isEqualTo(forecast(model.after(writeTable("a,b", 0, 113, cells), notices::add), 2));
  }

  @Test
  void seriesThatEndInFirstHalfMakeNoScenario() throws IOException {
    Path file =
        writeTable(
            "a,b", 0, 100, row -> RING.value(row, 0) + "," + (row < 40 ? RING.value(row, 1) : ""));
    SeriesModel model = fit(read(file, ReadOptions.DEFAULT), FitOptions.DEFAULT);
    assertThat(forecast(model, 1).getFirst().time()).isEqualTo(FIRST_DAY.plusDays(100).toString());
    assertThat(forecast(model.after(file, notices::add), 1)).isEqualTo(forecast(model, 1));
  }

  @Test
  void extremeCodeIsMissing() {
    SeriesModel model =
        fit(read(CASES.resolve("flag-999.csv"), ReadOptions.DEFAULT), FitOptions.DEFAULT);
    assertThat(notices).anyMatch(notice -> notice.contains("3 values of 999"));
    assertThat(forecast(model, 1).getFirst().time()).isEqualTo("2024-03-21");
    assertThat(forecast(model, 1).getFirst().mean()).isCloseTo(20, within(2.0));
    Function<SeriesModel, List<String>> listCrossEdges =
        each ->
            each.graph()
                .edges()
                .filter(edge -> !edge.source().equals(edge.target()))
                .map(Graph.Edge::source)
                .toList();
    assertThat(listCrossEdges.apply(model))
        .isNotEmpty()
        .isEqualTo(
            listCrossEdges.apply(
                fit(
                    read(CASES.resolve("flag-999-clean.csv"), ReadOptions.DEFAULT),
                    FitOptions.DEFAULT)));
  }

  @Test
  void lateStartsAndLongGapsAreNotFittedAsData() throws IOException {
    IntFunction<String> cells =
        row ->
            IntStream.range(0, 3)
                .mapToObj(i ->
                    (i == 1 && row < 150)
                            || (i == 2 && row >= 180 && row < 230)
                            || (i == 0 && row > 244)
                        ? ""
                        : "" + (50 + 20 * (row % 7 == 3 ? 1 : 0) + RING.value(row, i)))
                .collect(Collectors.joining(","));
    SeriesModel model =
        fit(read(writeTable("a,b,c", 0, 250, cells), ReadOptions.DEFAULT), FitOptions.DEFAULT);
    for (Forecast.Point point : forecast(model, 7)) {
      long row = LocalDate.parse(point.time()).toEpochDay() - FIRST_DAY.toEpochDay();
      assertThat(point.mean()).isCloseTo(row % 7 == 3 ? 70 : 50, within(3.0));
      assertThat(point.upper() - point.lower()).isBetween(2.0, 8.0);
    }
  }

  @Test
  void newRowsAloneGiveForecastOfWholeTable() throws IOException {
    IntFunction<String> cells =
        row -> (30 + 5 * (row % 7) + RING.value(row, 0)) + "," + RING.value(row, 1);
    Panel training = read(writeTable("a,b", 0, 200, cells), ReadOptions.DEFAULT);
    for (FitOptions options : List.of(FitOptions.DEFAULT, createOptions(4).withSeason(7))) {
      SeriesModel model = reload(fit(training, options));
      assertThat(forecast(model.after(writeTable("a,b", 200, 202, cells), _ -> {}), 3))
          .isEqualTo(forecast(model.after(writeTable("a,b", 0, 202, cells), _ -> {}), 3));
    }
  }

  @Test
  void holidaysAreLearnedAndKnownInAdvance() throws IOException {
    IntPredicate isHoliday = row -> row * row % 23 == 2;
    Path dates =
        Files.write(
            directory.resolve("holidays.txt"),
            IntStream.range(0, 300)
                .filter(isHoliday)
                .mapToObj(row -> FIRST_DAY.plusDays(row).toString())
                .toList());
    Path table =
        writeTable("a", 0, 200, row -> "" + ((isHoliday.test(row) ? 20 : 50) + RING.value(row, 0)));
    SeriesModel model =
        reload(fit(read(table, ReadOptions.DEFAULT.withHolidays(dates)), FitOptions.DEFAULT));
    List<Forecast.Point> points = forecast(model.after(table, _ -> {}), 23);
    for (int step = 0; step < points.size(); step++) {
      assertThat(points.get(step).mean())
          .isCloseTo(isHoliday.test(200 + step) ? 20 : 50, within(3.0));
    }
    assertThatThrownBy(() -> forecast(model, 200)).hasMessageContaining("`holidays`");
  }

  @Test
  void scenarioConditionsForecast() throws IOException {
    var random = new SplittableRandom(2);
    double[] leader = DoubleStream.generate(random::nextGaussian).limit(301).toArray();
    IntFunction<String> cells =
        row -> leader[row + 1] + "," + (2 * leader[row] + 0.2 * RING.value(row, 0));
    for (FitOptions options : List.of(FitOptions.DEFAULT, createOptions(1))) {
      SeriesModel model = fit(read(writeTable("x,y", 0, 300, cells), ReadOptions.DEFAULT), options);
      List<Forecast.Point> free = forecast(model, 2);
      List<Forecast.Point> points =
          forecast(reload(model.after(writeTable("x,y", 300, 301, _ -> "1.5,"), notices::add)), 2);
      assertThat(points.getFirst())
          .isEqualTo(new Forecast.Point(free.getFirst().time(), "x", 1.5, 1.5, 1.5));
      assertThat(points.getLast().mean()).isCloseTo(3, within(0.8));
      assertThat(points.getLast().upper() - points.getLast().lower())
          .isLessThan((free.getLast().upper() - free.getLast().lower()) / 4);
    }
    assertThat(notices).allMatch(notice -> notice.contains("scenario")).hasSize(2);
  }

  @Test
  void naiveBaselineGetsExogenousColumns() throws IOException {
    Panel panel =
        read(
            writeTable(
                "a,x",
                0,
                100,
                row -> (100 * RING.value(row, 0) + RING.value(row, 1)) + "," + RING.value(row, 0)),
            ReadOptions.DEFAULT.withExogenous("x"));
    assertThat(
            Fits.runBacktest(panel, createOptions(1), BacktestOptions.DEFAULT).score().naiveMse())
        .isLessThan(0.01);
  }

  @Test
  void readsWorkbook() {
    Panel panel = read(CASES.resolve("sales.xlsx"), ReadOptions.DEFAULT.withExogenous("promo"));
    assertThat(panel.series()).containsExactly("north", "south");
    assertThat(panel.time(0) + " " + panel.time(2)).isEqualTo("2024-01-01 2024-01-03");
    assertThat(new double[] {panel.value(0, 0), panel.value(1, 1), panel.value(2, 1)})
        .containsExactly(1.234, 1e-7, 1e-7);
  }
}
