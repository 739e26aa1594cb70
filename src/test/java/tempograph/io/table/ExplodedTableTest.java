package tempograph.io.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The two files have the same rows, with nulls at each level of their structs and lists. */
class ExplodedTableTest {
  private static final Path FILES = Path.of("src/test/resources/parquet");

  @TempDir Path directory;

  private static List<String> readRows(Path file, String... names) {
    var rows = new ArrayList<String>();
    TableReader source = TableReader.open(file, List.of());
    try (var table = new ExplodedTable(source, source.findColumn(names[0]), "row", "")) {
      int[] columns = table.requireAll(names);
      while (table.next()) {
        rows.add(String.join(",", Arrays.stream(columns).mapToObj(table::cell).toList()));
      }
    }
    return rows;
  }

  @ParameterizedTest
  @ValueSource(strings = {"nested.parquet", "nested.jsonl"})
  void givesOneRowPerElementAndRepeatsScalars(String name) {
    assertThat(
            readRows(
                FILES.resolve(name), "trace.events.time", "trace.events.type", "host.name", "row"))
        .containsExactly("1.234,x,a,0", "2.5,,a,0", "3,y,a,0", ",,,1", ",,,2", ",,b,3", "4,z,b,3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nested.parquet", "nested.jsonl"})
  void rejectsListsOfDifferentLengths(String name) {
    assertThatThrownBy(() -> readRows(FILES.resolve(name), "trace.events.time", "short"))
        .hasMessageEndingWith(" 1: the list 'short' has 1 elements, but 'trace.events.time' has 3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nested.parquet", "nested.jsonl"})
  void previewHasStructFieldsAndBlankLists(String name) {
    try (var table = new PreviewTable(TableReader.open(FILES.resolve(name), List.of()))) {
      assertThat(table.preview(table.findColumn("host.name"))).containsExactly("a", "", "", "b");
      assertThat(table.preview(table.findColumn("short"))).containsOnly("");
    }
  }

  @Test
  void readsBothSpellingsOfDottedNameBeyondTheSampledRows() throws IOException {
    String rows =
        """
        {"t": [1], "a": {"b": {"c": "nested"}, "other": [{}]}}
        {"t": [2], "a.b": {"c": "mixed"}}
        {"t": [3], "a.b.c": "flat"}
        """;
    Path file = Files.writeString(directory.resolve("log"), rows.repeat(100));
    assertThat(readRows(file, "t", "a.b.c"))
        .hasSize(300)
        .containsOnly("1,nested", "2,mixed", "3,flat");
  }
}
