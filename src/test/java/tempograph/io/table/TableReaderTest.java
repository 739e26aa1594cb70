package tempograph.io.table;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.io.InputException;

class TableReaderTest {
  private static final String CLEAN = "event time,type\n1,a\n2,b c\n";
  private static final List<String> ROWS = List.of("1=a", "2=b c");
  private static final List<String> NAMES = List.of("event time", "type");

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "\ufeffevent time,type\r\n1,a\r\n2,b c",
        "event time;type\r1;a\r2;b c\r",
        "type\tevent time\na\t1\nb c\t2\n",
        "event time|type\n1|a\n2|b c\n",
        "sep=;\nEVENT_TIME; Type \n1; a\n2;b c\u00a0\n",
        "\"event time\", \"type\"\n\"1\", \"a\"\n\"2\", \"b c\"\n",
        "Report of March; final\n\n,\nevent time,type\n1,a\n   \n,,\n2,b c\n\n",
        "Report,,\nevent time,type,\n1,a,\n2,b c,\n",
        ",event time,type,note\n0,1,a,\"x;\ny\"\n1,2,b c\n",
        "event time,type\n1,a\nevent time,type\n2,b c\n",
        "[{\"event time\": 1, \"type\": \"a\", \"x\": {\"y\": [1]}}, {\"type\": \"b c\", \"event"
            + " time\": \"2\"}]",
        """
        \ufeff// exported
        {"Event Time": 1, "type": "a"}

        {"Event Time": 2, "type": "b c"}
        """,
      })
  void allDialectsGiveSameRows(String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    assertThat(readRows(bytes, NAMES)).isEqualTo(ROWS);
    assertThat(readRows(gzip(bytes), NAMES)).isEqualTo(ROWS);
    assertThat(readRows(bytes, List.of())).as("with no names to look for").isEqualTo(ROWS);
  }

  @Test
  void readsUtf16WithByteOrderMark() throws IOException {
    assertThat(readRows(("\ufeff" + CLEAN.replace(',', '\t')).getBytes(UTF_16LE), NAMES))
        .isEqualTo(ROWS);
  }

  @Test
  void detectsSemicolonSeparatorDespiteDecimalCommas() throws IOException {
    assertThat(readRows("event time;type\n1,5;a\n2,5;b\n".getBytes(UTF_8), List.of()))
        .containsExactly("1,5=a", "2,5=b");
  }

  @Test
  void readsBeyondDialectSample() throws IOException {
    String text = "event time,type\n" + "1,\"a, quoted\"\n".repeat(60_000);
    assertThat(readRows(gzip(text.getBytes(UTF_8)), NAMES))
        .hasSize(60_000)
        .containsOnly("1=a, quoted");
  }

  @Test
  void errorsNameTheirCause() throws IOException {
    assertRejected("", "is empty");
    assertRejected(
        "when,type\n1,a\n",
        "no column 'event time'; choose one with `x`.\nIts columns are: when, type");
    assertRejected("event time,type,type\n1,a,b\n", "2 columns named 'type'");
    assertRejected("event time,type\n1,a\n2,b,c\n", "line 3: 3 values under 2 column names");
    assertRejected("event time,type\n1,a\n2,\"b\n3,c\n", "line 3: a quote is not closed");
    assertRejected(
        "[{\"event time\": 1, \"type\": \"a\"},\n{\"event time\": 2", "line 2: bad JSON");
    assertRejected("[{\"event time\": 1, \"type\": \"a\"}", "bad JSON");
    assertRejected("[{\"event time\": [1], \"type\": \"a\"}]", "should be one value");
    assertThatThrownBy(() -> TableReader.open(directory.resolve("absent.csv"), NAMES))
        .isInstanceOf(InputException.class)
        .hasMessageEndingWith("absent.csv: no such file");
  }

  @Test
  void rejectsTruncatedGzipFile() throws IOException {
    for (int repeats : new int[] {1, 200_000}) {
      byte[] content = gzip((CLEAN + "3,c\n".repeat(repeats)).getBytes(UTF_8));
      assertThatThrownBy(() -> readRows(Arrays.copyOf(content, content.length - 12), NAMES))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("cut short");
    }
  }

  private void assertRejected(String text, String message) {
    assertThatThrownBy(() -> readRows(text.getBytes(UTF_8), NAMES))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  private List<String> readRows(byte[] bytes, List<String> expectedColumns) throws IOException {
    var rows = new ArrayList<String>();
    try (TableReader table =
        TableReader.open(Files.write(directory.resolve("table"), bytes), expectedColumns)) {
      int time = table.require("event time", "`x`");
      int type = table.require("type", "`y`");
      while (table.next()) {
        rows.add(table.cell(time) + "=" + table.cell(type));
      }
    }
    return rows;
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(compressed)) {
      out.write(bytes);
    }
    return compressed.toByteArray();
  }
}
