package tempograph.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class CsvOutputTest {

  @Test
  void escapesSpreadsheetFormulas() throws IOException {
    var out = new ByteArrayOutputStream();
    CsvOutput.write(
        out, List.of("=a"), List.of(List.of("=SUM(A1)", "-1+1", "@x", "-1.5", "a\"b", "c,d")));
    assertThat(out.toString(UTF_8)).isEqualTo("'=a\n'=SUM(A1),'-1+1,'@x,-1.5,\"a\"\"b\",\"c,d\"\n");
  }
}
