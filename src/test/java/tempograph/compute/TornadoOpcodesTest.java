package tempograph.compute;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Device code cannot use enums, so javac cannot check the interpreters' switches. This test reads
 * their sources, and therefore also runs without the tornado profile.
 */
final class TornadoOpcodesTest {
  private static final Path DIRECTORY = Path.of("src/tornado/java/tempograph/compute/tornado");

  @ParameterizedTest
  @ValueSource(strings = {"EventProgram.java", "SeriesProgram.java"})
  void eachOpcodeBelowOpcodeCountHasOneCase(String fileName) throws IOException {
    String source = Files.readString(DIRECTORY.resolve(fileName));
    int opcodeCount = Integer.parseInt(findAll("OPCODE_COUNT = (\\d+);", source).getFirst());

    assertThat(findAll("(?m)^  static final int \\w+ = (\\d+);", source))
        .isEqualTo(IntStream.range(0, opcodeCount).mapToObj(Integer::toString).toList());
    assertThat(findAll("case (\\w+) ->", source))
        .containsExactlyInAnyOrderElementsOf(findAll("(?m)^  static final int (\\w+) =", source));
    assertThat(findAll("default -> (\\S+)", source)).containsExactly("{}");
  }

  private static List<String> findAll(String regex, String source) {
    return Pattern.compile(regex).matcher(source).results().map(match -> match.group(1)).toList();
  }
}
