package tempograph.compute.cuda.runtime;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.IntStream;
import tempograph.compute.DeviceUnavailableException;

/** Finds a GPU or a MIG instance by the UUID that {@code nvidia-smi -L} prints. */
public final class GpuUuids {
  private static final int UUID_BYTES = 16;

  private GpuUuids() {}

  /**
   * The ordinal of the one visible device whose UUID starts as {@code uuid} does.
   *
   * @param uuid {@code GPU-} or {@code MIG-}, and then hexadecimal digits and dashes
   */
  public static int findOrdinal(String uuid) {
    String prefix = uuid.substring("GPU-".length()).replace("-", "").toLowerCase(Locale.ROOT);
    int[] matches =
        IntStream.range(0, CudaDriver.countDevices())
            .filter(ordinal -> readUuid(ordinal).startsWith(prefix))
            .toArray();
    if (matches.length != 1) {
      throw new DeviceUnavailableException(
          matches.length == 0
              ? "no visible GPU has the UUID " + uuid + "; check CUDA_VISIBLE_DEVICES"
              : matches.length + " GPUs have a UUID that starts with " + uuid);
    }
    return matches[0];
  }

  /** JCuda binds only the first version of this function, which gives a MIG instance's parent. */
  @SuppressWarnings("restricted")
  private static String readUuid(int ordinal) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocate(UUID_BYTES);
      CudaDriver.check(
          (int)
              Linker.nativeLinker()
                  .downcallHandle(
                      SymbolLookup.libraryLookup(CudaDriver.LIBRARY, arena)
                          .findOrThrow("cuDeviceGetUuid_v2"),
                      FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT))
                  .invokeExact(bytes, ordinal));
      return HexFormat.of().formatHex(bytes.toArray(JAVA_BYTE));
    } catch (Throwable e) {
      throw new DeviceUnavailableException(
          "the driver gave no UUID for cuda:" + ordinal + " (" + e.getMessage() + ")");
    }
  }
}
