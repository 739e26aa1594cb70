package tempograph.compute.tornado;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import tempograph.compute.OutOfDeviceMemoryException;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/**
 * TornadoVM requires a host mirror of each array. Java would zero-fill it, whereas pages from
 * {@code malloc} are committed only when used, and only the download buffer of a heap is used.
 */
@SuppressWarnings("restricted")
final class HostMirrorAllocator {
  private static final MethodHandle MALLOC =
      bindFunction("malloc", FunctionDescriptor.of(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG));
  private static final MethodHandle FREE =
      bindFunction("free", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS));

  private HostMirrorAllocator() {}

  /** Memory for an array and its header, which is freed with {@code arena}. */
  static MemorySegment allocate(int elementCount, int elementBytes, Arena arena) {
    long bytes = TornadoNativeArray.ARRAY_HEADER + (long) elementCount * elementBytes;
    MemorySegment start = (MemorySegment) call(MALLOC, bytes);
    if (start.address() == 0) {
      throw new OutOfDeviceMemoryException("The host", bytes);
    }
    return start.reinterpret(bytes, arena, segment -> call(FREE, segment));
  }

  private static MethodHandle bindFunction(String name, FunctionDescriptor signature) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
  }

  private static Object call(MethodHandle function, Object argument) {
    try {
      return function.invoke(argument);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
