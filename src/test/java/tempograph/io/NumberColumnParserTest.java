package tempograph.io;

import static org.assertj.core.api.Assertions.assertThat;
import static tempograph.io.TextUtilsTest.generateNumber;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tempograph.io.table.TableReader;

class NumberColumnParserTest {
  private final Random random = new Random(1);

  @Test
  void parsingMatchesParseDouble() {
    var header = new ByteArrayInputStream(new byte[] {'x'});
    try (TableReader table = TableReader.open(Path.of("numbers"), header, List.of())) {
      var column = new NumberColumnParser(table);
      var expected = new double[30_000];
      for (int row = 0; row < expected.length; row++) {
        String text =
            row % 2 == 0
                ? generateNumber(random).toPlainString()
                : generateNumber(random).toString();
        expected[row] = Double.parseDouble(text);
        assertThat(column.add(text)).isTrue();
      }

      assertThat(column.finish()).isEqualTo(expected);
    }
  }
}
