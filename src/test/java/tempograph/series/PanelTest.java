package tempograph.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.io.InputException;

/** In these tables, a slash with spaces around it ends a line. */
class PanelTest {
  @TempDir Path directory;
  private final List<String> notices = new ArrayList<>();

  private Panel read(String text, ReadOptions options) throws IOException {
    Path file = Files.writeString(directory.resolve("table.csv"), text.replace(" / ", "\n"));
    return Panel.read(file, options, notices::add);
  }

  private Panel read(String text) throws IOException {
    return read(text, ReadOptions.DEFAULT);
  }

  private static double[] getColumn(Panel panel, int series) {
    return IntStream.range(0, panel.rows()).mapToDouble(row -> panel.value(row, series)).toArray();
  }

  @Test
  void readsParquetAsPandasWritesIt() {
    Path file = Path.of("src/test/resources/parquet/series.parquet");
    Panel panel = Panel.read(file, ReadOptions.DEFAULT, notices::add);
    assertThat(panel.series()).containsExactly("a", "b");
    assertThat(getColumn(panel, 0)).hasSize(12).startsWith(1.234);
    assertThat(getColumn(panel, 1)).startsWith(0, 0.25, 1, 2.25, 4, 4, 9);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          d,a / 2024-01-15,7 / 2024-01-14,2.5 / 2024-01-13,4 |
          "d","a" / "13/01/2024","4" / "14/01/2024","2.5" / "15/01/2024","7" |
          Report /  / d;a / 13.01.2024;4 /  / 14.01.2024;2,5 / 15.01.2024;7 |
          a / 4 / 2.5 / 7 |
          a / $4 / $2.50 / $7 |
          d,a / Transform:,5 / 12/1/1959,4 / 1/1/1960,2.5 / 2/1/1960,7 | a second header row
          a,b / kWh,kWh / 4,1 / 2.5,5 / 7,2 | a second header row
          d,a / 2024-01-13,4 / 2024-01-14,2.5 / 2024-01-15,7 / Total,13.5 | below the data
          ,a / 0,4 / 1,2.5 / 2,7 | numbers the rows
          Unnamed: 0,a / 9,4 / 3,2.5 / 5,7 | numbers the rows
          id,a / 1,4 / 2,2.5 / 3,7 | numbers the rows
          region,a / north,4 / north,2.5 / north,7 | 'region': no numbers
          year,month,a / 2023,12,4 / 2024,1,2.5 / 2024,2,7 |
          day,hour,a / 2024-01-13,23:00,4 / 2024-01-14,0:00,2.5 / 2024-01-14,1:00,7 |
          t,a / 1,NA / 2,4 / 3,2.5 / 4,7 | the first 1 row
          """)
  void readsCommonExportLayouts(String text, String notice) throws IOException {
    Panel panel = read(text);
    assertThat(panel.series()).startsWith("a");
    assertThat(getColumn(panel, 0)).containsExactly(4, 2.5, 7);
    if (notice == null) {
      assertThat(notices).isEmpty();
    } else {
      assertThat(notices).anyMatch(each -> each.contains(notice));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2023-11-30 2023-12-31 2024-01-31 | 2024-02-29 2024-03-31
          2023-12-30 2024-01-30 2024-02-29 | 2024-03-30 2024-04-30
          2024-03-29 2024-04-30 2024-05-31 | 2024-06-28 2024-07-31
          2024-06-03 2024-07-01 2024-08-01 | 2024-09-02 2024-10-01
          11/1/1959 12/1/1959 1/1/1960 | 1960-02-01 1960-03-01
          2023Q3 2023Q4 2024Q1 | 2024-04-01 2024-07-01
          202311 202312 202401 | 2024-02-01 2024-03-01
          Nov-2023 Dec-2023 Jan-2024 | 2024-02-01 2024-03-01
          2023-W51 2023-W52 2024-W01 | 2024-01-08 2024-01-15
          20240227 20240228 20240229 | 2024-03-01 2024-03-02
          2024-01-01 2024-01-29 2024-02-26 | 2024-03-25 2024-04-22
          2021-12-31 2022-12-31 2023-12-31 | 2024-12-31 2025-12-31
          2024-01-10 2024-01-11 2024-01-12 2024-01-16 2024-01-17 2024-01-18 | 2024-01-19 2024-01-22
          2024-03-31T00:00+01:00 2024-03-31T01:00+01:00 2024-03-31T03:00+02:00 | 2024-03-31T02:00:00Z 2024-03-31T03:00:00Z
          2024-01-01T21:00 2024-01-01T22:00 2024-01-01T23:00 | 2024-01-02T00:00:00 2024-01-02T01:00:00
          0.1 0.2 0.3 | 0.4 0.5
          2001 2002 2003 | 2004 2005
          """)
  void extrapolatesTimeGrid(String times, String next) throws IOException {
    String rows =
        Stream.of(times.split(" ", -1)).map(t -> " / " + t + ",5").collect(Collectors.joining());
    Panel panel = read("time,a" + rows);
    assertThat(notices).isEmpty();
    assertThat(panel.time(panel.rows()) + " " + panel.time(panel.rows() + 1)).isEqualTo(next);
  }

  @Test
  void shortGapsAreForwardFilledAndCounted() throws IOException {
    Panel panel = read("t,a,b / 1,5,8 / 2,NA,7 / 3,,6 / 4,9,. / 7,3,2 / 8,1,2");
    assertThat(getColumn(panel, 0)).containsExactly(5, 5, 5, 9, 9, 9, 3, 1);
    assertThat(getColumn(panel, 1)).containsExactly(8, 7, 6, 6, 6, 6, 2, 2);
    assertThat(notices).singleElement().asString().contains("7 missing values", "2 missing rows");
  }

  @Test
  void aLongGapNamesItsSpanAndOptionsThatWork() throws IOException {
    String late = "t,a,b / 1,5, / 2,4, / 3,7, / 4,9, / 5,3,2 / 6,1,8";
    assertThat(getColumn(read(late), 0)).containsExactly(5, 4, 7, 9, 3, 1);
    assertThatThrownBy(() -> Fits.fit(read(late), Fits.createOptions(1)))
        .hasMessageContainingAll("b from 1 to 4", "`from` 5 (2 rows)", "`exclude` b");
    assertThat(read(late, ReadOptions.DEFAULT.withSpan("5", null)).rows()).isEqualTo(2);
    assertThat(read(late, ReadOptions.DEFAULT.withExclude("b")).series()).containsExactly("a");

    String broken = "t,a / 1,5 / 2,4 / 3,7 / 8,9 / 9,3";
    assertThatThrownBy(() -> read(broken))
        .hasMessageContainingAll("all rows from 4 to 7", "`to` 3", "`from` 8", "`consecutive`");
    assertThat(read(broken, ReadOptions.DEFAULT.withConsecutive(true)).rows()).isEqualTo(5);
  }

  @Test
  void timeRangePreservesSeasonIndex() throws IOException {
    String text = "a / 5 / 2 / 7 / 4";
    assertThat(read(text, ReadOptions.DEFAULT.withSpan("3", null)).aligned.getTick(0))
        .isEqualTo(read(text).aligned.getTick(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a;b / 1.260;0,5 / 980;2,25", "a;b / 1,260;0.5 / 980;2.25"})
  void infersThousandsSeparatorFromOtherColumns(String text) throws IOException {
    assertThat(getColumn(read(text), 0)).containsExactly(1260, 980);
  }

  @Test
  void singleWeekendKeepsWorkdayGrid() throws IOException {
    LocalDate monday = LocalDate.of(2024, 1, 1);
    String rows =
        IntStream.range(0, 70)
            .filter(day -> day % 7 < 5 || day / 7 == 3)
            .mapToObj(day -> " / " + monday.plusDays(day) + ",5")
            .collect(Collectors.joining());
    Panel panel = read("date,a" + rows);
    assertThat(panel.rows()).isEqualTo(52);
    assertThat(panel.time(52)).isEqualTo("2024-03-11");
  }

  @Test
  void repeatedNamesAreMadeDistinct() throws IOException {
    assertThat(read("a,a,a_2 / 5,2,3").series()).containsExactly("a", "a_3", "a_2");
    assertThat(notices).singleElement().asString().contains("'a_3'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          d,a / 2024-01-01,1 / 2024-01-02,5 / 2024-01-01,3 | line 4: the time 2024-01-01 is also on line 2
          d,a / 2024-01-01,1 / soon,2 / 2024-01-03,3 | line 3: cannot read 'soon'
          d,a / 2024-01-01,1 / 2024-01-02,2x | line 3: cannot read '2x' in the column 'a'
          a / 5 / lots / 7 | line 3: cannot read 'lots'
          t,a / 10,1 / 20,5 / 21,2 / 31,7 | `consecutive`
          0.5,1.5 / 2.5,3.5 | names the columns
          a,b | no rows
          d,a / 1/1/1959,4 / 2/1/1959,2 / 3/1/1959,7 | `dateOrder`
          a / 5 / 1e200 | 1e100
          """)
  void invalidTableReportsCause(String text, String message) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }
}
