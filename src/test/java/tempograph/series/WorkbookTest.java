package tempograph.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every workbook holds the table of {@code plain.xlsx}, in another layout. */
class WorkbookTest {
  private final List<String> notices = new ArrayList<>();

  private Panel read(String name) {
    return Panel.read(
        Path.of("src/test/resources/series/workbooks", name + ".xlsx"),
        ReadOptions.DEFAULT,
        notices::add);
  }

  /**
   * The report has a hidden sheet and a cover sheet, and then a title, empty rows, formulas, dates
   * without a format, a note to the right and a total.
   */
  @ParameterizedTest
  @CsvSource({
    "report, north|south|west",
    "merged-header, Sales north|Sales south|Cost",
    "merged-ids, north|south|west",
    "durations, north|south|west"
  })
  void layoutDoesNotChangeTable(String name, String series) {
    Panel expected = read("plain"), actual = read(name);
    assertThat(String.join("|", actual.series())).isEqualTo(series);
    assertThat(actual.time(59)).isEqualTo("2023-03-01");
    assertThat(actual.aligned.values()).isDeepEqualTo(expected.aligned.values());
  }

  @ParameterizedTest
  @CsvSource({"formula-error, 1 missing value", "formula-blank, 2 missing values"})
  void formulaWithoutNumberIsMissing(String name, String notice) {
    assertThat(read(name).value(9, 1)).isEqualTo(read("plain").value(8, 1));
    assertThat(notices).singleElement().asString().contains(notice);
  }

  @Test
  void rejectsTwoSheetsWithTables() {
    assertThatThrownBy(() -> read("two-tables"))
        .hasMessageContaining("'Sales' and 'Returns' both hold a table");
  }

  @Test
  void rejectsTransposedTableAndBinaryWorkbook(@TempDir Path directory) throws IOException {
    assertThatThrownBy(() -> read("transposed")).hasMessageContaining("a column for each time");
    Path file =
        Files.write(directory.resolve("old.xls"), HexFormat.of().parseHex("d0cf11e0a1b11ae1"));
    assertThatThrownBy(() -> Panel.read(file, ReadOptions.DEFAULT, notices::add))
        .hasMessageContaining("save it as .xlsx");
  }
}
