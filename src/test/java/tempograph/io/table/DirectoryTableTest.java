package tempograph.io.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectoryTableTest {
  private static final Path PART = Path.of("src/test/resources/tables/nested-parts/a.parquet");
  private static final int PART_ROW_COUNT = 500;

  @TempDir Path directory;

  private Path createParents(String name) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    return directory.resolve(name);
  }

  private List<String> readColumn(String name) {
    var cells = new ArrayList<String>();
    try (TableReader table = TableReader.open(directory, List.of())) {
      int column = table.findColumn(name);
      while (table.next()) {
        cells.add(column == TableReader.ABSENT ? "absent" : table.cell(column));
      }
    }
    return cells;
  }

  @Test
  void readsEachPartOnceWhateverItsNameOrDepth() throws IOException {
    for (String name :
        List.of("a.PARQUET", "x/y/000000_0", "b.parquet.snappy", "_temporary/c.pq")) {
      Files.copy(PART, createParents(name));
    }
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(createParents("d.gz")))) {
      Files.copy(PART, out);
    }
    for (String name : List.of("_SUCCESS", ".a.crc", "README", "schema.json", "notes.txt")) {
      Files.writeString(directory.resolve(name), "{\"type\": \"auxiliary\"}");
    }
    Files.writeString(directory.resolve("late.csv"), "Type,time\nlate,1\n");
    Files.createSymbolicLink(directory.resolve("latest"), directory.resolve("x"));
    Files.createSymbolicLink(directory.resolve("x/cycle"), directory);

    assertThat(readColumn("type"))
        .hasSize(4 * PART_ROW_COUNT + 1)
        .containsOnly("api", "cache", "disk", "late");
  }

  @Test
  void readsNestedFieldsAndPartitionsOfTextParts() throws IOException {
    for (String host : List.of("007", "7")) {
      Files.writeString(
          createParents("2024/host=" + host + "/part-0"), "{\"a\": {\"b\": \"x\"}}\n".repeat(150));
    }
    Files.createFile(directory.resolve("empty"));
    assertThat(readColumn("a.b")).hasSize(300).containsOnly("x");
    assertThat(readColumn("host").stream().distinct()).containsExactly("007", "7");
  }

  @Test
  void rejectsColumnThatOnlySomePartsHave() throws IOException {
    Files.writeString(directory.resolve("a.csv"), "time,type\n1,a\n");
    Files.writeString(directory.resolve("b.csv"), "time,sequence\n2,s\n");
    assertThat(readColumn("time")).containsExactly("1", "2");
    assertThatThrownBy(() -> readColumn("type"))
        .hasMessageContaining("b.csv lacks the column 'type', which a.csv has");
    assertThatThrownBy(() -> readColumn("sequence"))
        .hasMessageStartingWith("a.csv lacks the column 'sequence'");
  }

  @Test
  void errorNamesPartAndLineAfterLaterPartsAreRead() throws IOException {
    Files.writeString(directory.resolve("a.csv"), "time\n1\n\n2\n");
    Files.writeString(directory.resolve("b.csv"), "time\n");
    Files.copy(PART, directory.resolve("c.parquet"));
    try (TableReader table = TableReader.open(directory, List.of())) {
      var lines = new ArrayList<Long>();
      while (table.next()) {
        lines.add(table.line());
      }
      assertThat(table.error(lines.get(1), "wrong")).hasMessageEndingWith("a.csv, line 4: wrong");
      assertThat(table.error(lines.get(2), "wrong"))
          .hasMessageEndingWith("c.parquet, row 1: wrong");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "inner/_delta_log/0.json,inner is a Delta table",
    ".hoodie/hoodie.properties,is a Hudi table",
    "metadata/v1.metadata.json,is part of an Iceberg table",
    "failed.parquet,failed.parquet is empty"
  })
  void rejectsDirectoryWithDeletedOrMissingRows(String marker, String message) throws IOException {
    Files.copy(PART, createParents("data/a.parquet"));
    Files.createFile(createParents(marker));
    assertThatThrownBy(() -> readColumn("type")).hasMessageContaining(message);
  }
}
