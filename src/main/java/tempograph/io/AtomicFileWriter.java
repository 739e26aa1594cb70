package tempograph.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;

/** Writes output files atomically, or streams them to {@link StandardOutput}. */
public final class AtomicFileWriter {
  /** Writes a file's bytes, and leaves the stream open. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private AtomicFileWriter() {}

  /**
   * Throws if {@code output} is not writable or is one of {@code inputs}. Call it before long work.
   */
  public static void check(Path output, Collection<Path> inputs) {
    if (StandardOutput.isDenotedBy(output)) {
      return;
    }
    try {
      for (Path input : inputs) {
        if (Files.exists(output) && Files.exists(input) && Files.isSameFile(output, input)) {
          throw new InputException(output + " is an input; choose another name for the output");
        }
      }
      if (Files.exists(output) && !Files.isRegularFile(output)) {
        throw new InputException(
            output + " is a directory or a device; name a file for the output");
      }
      Path directory = Objects.requireNonNull(resolveTarget(output).getParent());
      if (!Files.isDirectory(directory)) {
        throw new InputException(output + ": there is no folder " + directory);
      }
      if (!Files.isWritable(directory) || (Files.exists(output) && !Files.isWritable(output))) {
        throw new InputException(output + ": no permission to write it");
      }
    } catch (IOException e) {
      throw InputException.unreadable(output, e);
    }
  }

  /** Writes a temporary sibling and renames it, so a failure leaves the previous file intact. */
  public static void write(Path file, Content content) {
    check(file, List.of());
    try {
      if (StandardOutput.isDenotedBy(file)) {
        writeBuffered(StandardOutput.getStream(), content);
        return;
      }
      Path target = resolveTarget(file);
      long suffix = ThreadLocalRandom.current().nextLong();
      Path temporaryFile =
          target.resolveSibling(getTemporaryPrefix(target) + Long.toHexString(suffix) + ".tmp");
      // SIGTERM and SIGINT skip the finally block. This deletion runs after all shutdown hooks,
      // one of which may still be writing a checkpoint.
      temporaryFile.toFile().deleteOnExit();
      try {
        try (FileChannel channel = FileChannel.open(temporaryFile, CREATE_NEW, WRITE)) {
          copyPermissions(target, temporaryFile);
          writeBuffered(Channels.newOutputStream(channel), content);
          channel.force(true);
        }
        Files.move(temporaryFile, target, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporaryFile);
      }
    } catch (IOException e) {
      throw createWriteError(file, e);
    }
  }

  /** As {@link #write}, for content that is complete. */
  public static void writeBytes(Path file, byte[] bytes) {
    write(file, out -> out.write(bytes));
  }

  /** Appends to a file in place, which is not atomic. */
  public static void append(Path file, byte[] bytes) {
    try {
      if (StandardOutput.isDenotedBy(file)) {
        writeBuffered(StandardOutput.getStream(), out -> out.write(bytes));
      } else {
        Files.write(file, bytes, CREATE, APPEND);
      }
    } catch (IOException e) {
      throw createWriteError(file, e);
    }
  }

  private static void writeBuffered(OutputStream target, Content content) throws IOException {
    var out = new BufferedOutputStream(target, 1 << 16);
    content.writeTo(out);
    out.flush();
  }

  private static UncheckedIOException createWriteError(Path file, IOException cause) {
    return new UncheckedIOException(file + " could not be written: " + cause.getMessage(), cause);
  }

  /** Deletes the temporary files that a killed process left while writing {@code file}. */
  public static void removeTemporaryFiles(Path file) {
    if (StandardOutput.isDenotedBy(file)) {
      return;
    }
    try {
      Path target = resolveTarget(file);
      try (var temporaryFiles =
          Files.newDirectoryStream(target.getParent(), getTemporaryPrefix(target) + "*.tmp")) {
        for (Path temporaryFile : temporaryFiles) {
          Files.deleteIfExists(temporaryFile);
        }
      }
    } catch (IOException e) {
      throw createWriteError(file, e);
    }
  }

  private static String getTemporaryPrefix(Path target) {
    var nameHash = new CRC32();
    nameHash.update(String.valueOf(target.getFileName()).getBytes(UTF_8));
    return ".tempograph-" + Long.toHexString(nameHash.getValue()) + "-";
  }

  /** Follows a symbolic link, so that its target is replaced and the link remains. */
  private static Path resolveTarget(Path file) throws IOException {
    return Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
  }

  private static void copyPermissions(Path previous, Path temporaryFile) throws IOException {
    if (Files.exists(previous)
        && previous.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(temporaryFile, Files.getPosixFilePermissions(previous));
    }
  }
}
