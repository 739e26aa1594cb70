package tempograph.compute.cuda.runtime;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Changes the settings of kernels/emulator/emulator.h, and restores them on close. */
@SuppressWarnings("restricted")
public final class Emulator implements AutoCloseable {
  private static final String DRIVER = "libcuda.so.1";

  private final Map<String, Long> originals = new HashMap<>();

  private Emulator() {}

  /** Whether this fork's driver is the emulator. */
  public static boolean isLoaded() {
    boolean loaded = NativeLibraryLoader.open(DRIVER) && findSetter().isPresent();
    String directory = System.getProperty("tempograph.emulator");
    if (directory != null && Files.exists(Path.of(directory, DRIVER))) {
      assertThat(loaded).as("the emulator was built for this fork, and must load").isTrue();
    }
    return loaded;
  }

  private static Optional<MemorySegment> findSetter() {
    return SymbolLookup.libraryLookup(DRIVER, Arena.global()).find("emulatorSet");
  }

  /** Skips the test on any other driver. */
  public static Emulator assumed() {
    assumeTrue(isLoaded(), "This needs the emulator");
    return new Emulator();
  }

  /** Does nothing on any other driver. */
  public static Emulator ifPresent() {
    return new Emulator();
  }

  public Emulator set(String setting, long value) {
    if (isLoaded()) {
      originals.putIfAbsent(setting, getAndSet(setting, value));
    }
    return this;
  }

  /** A counter's value, which then starts again from zero. */
  public long take(String counter) {
    return getAndSet(counter, 0);
  }

  private static long getAndSet(String name, long value) {
    try (Arena arena = Arena.ofConfined()) {
      return (long)
          Linker.nativeLinker()
              .downcallHandle(
                  findSetter().orElseThrow(), FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_LONG))
              .invokeExact(arena.allocateFrom(name), value);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    originals.forEach(Emulator::getAndSet);
  }
}
