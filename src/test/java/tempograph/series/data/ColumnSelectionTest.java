package tempograph.series.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.DateOrder;
import tempograph.series.Panel;
import tempograph.series.ReadOptions;

class ColumnSelectionTest {
  @TempDir Path directory;

  private Path writeTable(String text) throws IOException {
    return Files.writeString(directory.resolve("table.csv"), text);
  }

  @Test
  void chosenColumnsAreTheSeriesInTheirOrder() throws IOException {
    Path file = writeTable("a,b,c\n1,5,9\n2,x,4\n3,6,7");

    Panel panel = Panel.read(file, ReadOptions.DEFAULT.withColumns("C", "a"), _ -> {});

    assertThat(panel.series()).containsExactly("c", "a");
    assertThat(new double[] {panel.value(1, 0), panel.value(1, 1)}).containsExactly(4, 2);
  }

  @Test
  void readsTwoDigitYearsFirstOnlyWithDateOrder() throws IOException {
    Path file = writeTable("date,a\n17/03/30,1\n17/03/31,2\n17/04/01,4");
    assertThatThrownBy(() -> Panel.read(file, ReadOptions.DEFAULT, _ -> {}))
        .hasMessageContaining("`dateOrder` ymd");
    assertThat(Panel.read(file, ReadOptions.DEFAULT.withDateOrder(DateOrder.YMD), _ -> {}).time(2))
        .isEqualTo("2017-04-01");

    Path monthEnds = writeTable("date,a\n30/11/05,1\n31/12/05,2\n31/01/06,4");
    assertThat(Panel.read(monthEnds, ReadOptions.DEFAULT, _ -> {}).time(2)).startsWith("2006-01");
  }

  @ParameterizedTest
  @CsvSource({
    "date, 45123 45124 45125, day, 2023-07-18",
    "date, 45123.375 45123.4167 45123.4583, hour, 2023-07-16T11:00:00",
    "time, 45123.37500 45123.41667 45123.45833 45123.50000, hour, 2023-07-16T12:00:00",
    "time, 45124 45125 45126 45127 45128 45131 45132 45133, workday, 2023-07-26",
    "month, 45108 45139 45170 45200, month, 2023-10-01",
    "time, 45123 45124 45125, row, 45125",
    "time, 45120 45150 45180, row, 45180",
    "time, 202311 202312 202401, month, 2024-01-01",
    "time, 2024013122 2024013123 2024020100, hour, 2024-02-01T00:00:00",
    "time, 202401312358 202401312359 202402010000, minute, 2024-02-01T00:00:00"
  })
  void detectsNumericDatesFromNameOrSpacing(String name, String times, String row, String last)
      throws IOException {
    Path file =
        writeTable(
            Stream.of(times.split(" ")).collect(Collectors.joining(",7\n", name + ",a\n", ",8\n")));

    Panel panel = Panel.read(file, ReadOptions.DEFAULT, _ -> {});

    assertThat(panel.rowName()).isEqualTo(row);
    assertThat(panel.time(panel.rows() - 1)).isEqualTo(last);
  }
}
