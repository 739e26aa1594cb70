package tempograph.compute.cuda.runtime;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Loads native libraries. */
public final class NativeLibraryLoader {
  private static final String TMPDIR_PROPERTY = "java.io.tmpdir";

  public interface Loader {
    void load(Path directory) throws IOException;
  }

  private NativeLibraryLoader() {}

  /** Whether the system has {@code library}, which then stays loaded. */
  @SuppressWarnings("restricted")
  public static boolean open(String library) {
    try {
      var _ = SymbolLookup.libraryLookup(library, Arena.global());
      return true;
    } catch (IllegalArgumentException missing) {
      return false;
    }
  }

  /**
   * JCuda unpacks its natives into the temporary directory under fixed names, and trusts any file
   * that is already there. While {@code loader} runs, that directory is a private one.
   */
  public static synchronized void runInPrivateDirectory(Loader loader) {
    String originalDirectory = System.getProperty(TMPDIR_PROPERTY);
    try {
      Path directory = Files.createTempDirectory("tempograph-");
      try {
        System.setProperty(TMPDIR_PROPERTY, directory.toString());
        loader.load(directory);
      } finally {
        System.setProperty(TMPDIR_PROPERTY, originalDirectory);
        try (Stream<Path> files = Files.list(directory)) {
          for (Path file : files.toList()) {
            Files.delete(file);
          }
        }
        Files.delete(directory);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
