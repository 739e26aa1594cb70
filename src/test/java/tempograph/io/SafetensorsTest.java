package tempograph.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SafetensorsTest {
  private static final Safetensors SAMPLE =
      new Safetensors(
          Map.of("name", "Zürich \"x\""),
          Map.of(
              "a", Tensor.of(new float[] {1, -2.5f, Float.MIN_VALUE}, 3, 1),
              "b", Tensor.of(new double[] {Math.PI}),
              "empty", Tensor.of(new float[0], 0, 4)));

  @TempDir Path directory;

  @Test
  void roundTripsTensorsAndMetadata() {
    Path file = directory.resolve("m");
    SAMPLE.write(file);
    Safetensors loaded = Safetensors.read(file);
    assertThat(loaded.metadata()).isEqualTo(SAMPLE.metadata());
    assertThat(loaded.tensor("a").floats()).containsExactly(1, -2.5f, Float.MIN_VALUE);
    assertThat(loaded.tensor("a").shape()).containsExactly(3, 1);
    assertThat(loaded.tensor("b").doubles()).containsExactly(Math.PI);
    assertThat(loaded.tensor("empty").shape()).containsExactly(0, 4);
  }

  @Test
  void readsAFileFromTheReferenceLibrary() {
    var loaded = Safetensors.read(Path.of("src/test/resources/fixtures/events-small.safetensors"));
    assertThat(loaded.tensor("gradient.cell.weight_hh").shape()).containsExactly(48, 16);
  }

  @Test
  void everyTruncationIsAnInputError() throws IOException {
    Path file = directory.resolve("m");
    SAMPLE.write(file);
    byte[] content = Files.readAllBytes(file);
    for (int length = 0; length < content.length; length++) {
      Files.write(file, Arrays.copyOf(content, length));
      assertThatThrownBy(() -> Safetensors.read(file))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("cut short");
    }
  }

  @Test
  void corruptByteIsAcceptedOrCausesInputException() throws IOException {
    Path file = directory.resolve("m");
    SAMPLE.write(file);
    byte[] content = Files.readAllBytes(file);
    var random = new Random(1);
    int rejectedCount = 0;
    for (int trial = 0; trial < 300; trial++) {
      byte[] changed = content.clone();
      changed[random.nextInt(changed.length)] = (byte) random.nextInt(128);
      Files.write(file, changed);
      try {
        Safetensors.read(file);
      } catch (InputException e) {
        rejectedCount++;
      }
    }
    assertThat(rejectedCount).isGreaterThan(150);
  }
}
