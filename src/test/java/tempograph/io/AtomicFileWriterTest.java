package tempograph.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileWriterTest {
  @TempDir Path directory;

  @Test
  void failedWritePreservesFileAndDeletesTemporaryFile() throws IOException {
    Path file = Files.writeString(directory.resolve("out"), "before");
    assertThatThrownBy(() ->
            AtomicFileWriter.write(
                file,
                out -> {
                  out.write(new byte[200_000]);
                  throw new IOException("No space left on device");
                }))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageEndingWith("out could not be written: No space left on device");
    assertThat(file).hasContent("before");
    assertThat(directory.toFile().list()).containsExactly("out");
  }

  @Test
  void replacementPreservesSymbolicLinkAndPermissions() throws IOException {
    Path file = Files.writeString(directory.resolve("out"), "before");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(directory.resolve("link"), file);
    AtomicFileWriter.write(link, out -> out.write("after".getBytes(UTF_8)));
    assertThat(link).isSymbolicLink();
    assertThat(file).hasContent("after");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void rejectsOutputThatAliasesInput() throws IOException {
    Path input = Files.writeString(directory.resolve("in"), "data");
    for (Path output :
        List.of(
            directory.resolve("./in"),
            Files.createSymbolicLink(directory.resolve("soft"), input),
            Files.createLink(directory.resolve("hard"), input))) {
      assertThatThrownBy(() -> AtomicFileWriter.check(output, List.of(input)))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("is an input");
    }
  }
}
