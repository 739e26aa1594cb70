package tempograph.io.table;

import static org.assertj.core.api.Assertions.as;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.InputException;
import tempograph.io.TimeColumnParser;

/** The files were written by pyarrow, and the intervals by DuckDB, from synthetic values. */
class ParquetTableTest {
  private static final Path FILES = Path.of("src/test/resources/parquet");

  @TempDir Path directory;

  private static List<String> readRows(Path file) {
    var rows = new ArrayList<String>();
    try (TableReader table = TableReader.open(file, List.of())) {
      while (table.next()) {
        rows.add(
            IntStream.range(0, table.columns().size())
                .filter(column -> table.getShape(column) == ColumnShape.SCALAR)
                .mapToObj(table::cell)
                .toList()
                .toString());
      }
    }
    return rows;
  }

  @ParameterizedTest
  @CsvSource({
    "types,seconds,2024-01-31 17:05:00,1969-12-31 23:59:58",
    "types,millis,2024-01-31 17:05:00.25,1969-12-31 23:59:58.5",
    "types,micros,2024-01-31 17:05:00.25,1969-12-31 23:59:58.5",
    "types,nanos,2024-01-31 17:05:00.25,1969-12-31 23:59:58.5",
    "types,zoned,2024-01-31 17:05:00.25Z,1969-12-31 23:59:58.5Z",
    "int96,int96,2024-01-31 17:05:00.25Z,1969-12-31 23:59:58.5Z",
    "types,date,2024-01-31,1969-12-31",
    "types,clock,17:05:00.25,00:00:00",
    "types,fine.clock,17:05:00.25,00:00:00",
    "types,decimal,12.50,-0.07",
    "types,wide_decimal,12.50,-0.07",
    "types,half,12.5,-2",
    "types,float,12.5,-0.25",
    "types,double,1.234,10000000",
    "types,byte,12,-7",
    "types,unsigned,4000000000,0",
    "types,long,9007199254740993,-7",
    "types,after.list,1,3",
    "types,flag,true,false",
    "types,word,café,b",
    "types,uuid,00000000-0000-0000-0000-000000000001,80000000-0000-0000-0000-000000000000",
    "types,nothing,'',''",
    "durations,s,40 days 00:00:01,00:00:02",
    "durations,ms,40 days 00:00:01,00:00:02",
    "durations,us,40 days 00:00:01,00:00:02",
    "durations,ns,40 days 00:00:01,00:00:02",
    "durations,inner.wait,40 days 00:00:01,00:00:02",
    "durations,plain,3456001,2",
    "pandas,ns,40 days 00:00:01,00:00:02",
    "intervals,wait,40 days 00:00:01.25,00:00:02"
  })
  void typedCellMatchesItsTextForm(String file, String name, String first, String last) {
    try (TableReader table = TableReader.open(FILES.resolve(file + ".parquet"), List.of())) {
      int column = table.findColumn(name);
      var cells = new ArrayList<String>();
      var typed = new TimeColumnParser(table, null);
      var fromText = new TimeColumnParser(table, null);
      while (table.next()) {
        cells.add(table.cell(column));
        assertThat(table.chars(column)).hasToString(table.cell(column));
        if (table.getCellType(column) != CellType.TEXT && typed.addCell(column)) {
          fromText.add(table.cell(column));
        }
      }
      assertThat(cells).containsExactly(first, "", last);
      assertThat(typed.finish()).usingRecursiveComparison().isEqualTo(fromText.finish());
    }
  }

  @Test
  void combinesDateAndTimeColumns() {
    try (TableReader table = TableReader.open(FILES.resolve("types.parquet"), List.of())) {
      var times = new TimeColumnParser(table, null);
      while (table.next()) {
        times.addCells(table.findColumn("date"), table.findColumn("clock"));
      }
      assertThat(times.finish().values()).containsExactly(1_706_720_700.25, -86_400);
    }
  }

  @Test
  void concatenatesPartsWithDifferentCodecsAndColumnOrders() {
    assertThat(readRows(FILES.resolve("parts")))
        .hasSize(12)
        .startsWith("[2024-01-01 00:00:00, a, 0, x/1]")
        .contains("[2024-01-02 04:00:00.5, b, 4.004, x/1]")
        .endsWith("[2024-01-04 05:00:01.375, c, 11.011, y]");
  }

  @Test
  void nanosecondDurationsFromPandasSpan40Days() {
    assertThat(readRows(FILES.resolveSibling("tables/durations.parquet")))
        .startsWith("[00:00:00, c]")
        .last(as(STRING))
        .startsWith("[39 days 23:23:33,");
  }

  @Test
  void rejectsIntervalOfMonths() {
    assertThatThrownBy(() -> readRows(FILES.resolve("intervals.parquet")))
        .hasMessageContaining("'months' has an interval of months");
  }

  @Test
  void decodingErrorNamesCodec() throws IOException {
    byte[] content = Files.readAllBytes(FILES.resolveSibling("tables/brotli.parquet"));
    Arrays.fill(content, 40, 4000, (byte) 7);
    Path file = Files.write(directory.resolve("damaged"), content);
    assertThatThrownBy(() -> readRows(file)).hasMessageContaining("column 'time', codec BROTLI");
  }

  @Test
  void readsGzippedFile() throws IOException {
    Path compressed = directory.resolve("x.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(compressed))) {
      Files.copy(FILES.resolve("types.parquet"), out);
    }
    assertThat(readRows(compressed)).hasSize(3).isEqualTo(readRows(FILES.resolve("types.parquet")));
  }

  @Test
  void errorsNamePartAndCause() throws IOException {
    byte[] content = Files.readAllBytes(FILES.resolve("types.parquet"));
    Files.write(directory.resolve("a.parquet"), content);
    Path second = Files.copy(FILES.resolve("int96.parquet"), directory.resolve("b.parquet"));
    assertThatThrownBy(() -> readRows(directory))
        .hasMessageContaining("b.parquet lacks the column");
    Files.write(second, Arrays.copyOf(content, content.length - 20));
    assertThatThrownBy(() -> readRows(directory))
        .hasMessageContaining("b.parquet cannot be read as");
    Arrays.fill(content, 6, 200, (byte) 7);
    Files.write(second, content);
    assertThatThrownBy(() -> readRows(second)).isInstanceOf(InputException.class);
    Files.createDirectory(directory.resolve("_delta_log"));
    assertThatThrownBy(() -> readRows(directory)).hasMessageContaining("Delta table");
    try (TableReader table = TableReader.open(FILES.resolve("parts"), List.of())) {
      IntStream.range(0, 6).forEach(_ -> table.next());
      assertThat(table.error("wrong")).hasMessageEndingWith("part-1.parquet, row 2: wrong");
    }
  }
}
