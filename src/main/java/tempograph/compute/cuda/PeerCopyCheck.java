package tempograph.compute.cuda;

import java.util.Arrays;
import java.util.List;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;

/**
 * Verifies peer copies between GPUs. Where a motherboard or a virtual machine misroutes them, the
 * driver reports success and the data never arrives, so gradients would be silently wrong.
 */
final class PeerCopyCheck {
  private static final int VALUE_COUNT = 256;

  private PeerCopyCheck() {}

  static void verifyCopies(List<CudaBackend> backends) {
    int pairIndex = 0;
    for (CudaBackend from : backends) {
      for (CudaBackend to : backends) {
        if (!from.equals(to) && !isCopyCorrect(from, to, ++pairIndex)) {
          throw new DeviceUnavailableException(
              "copies from %s to %s arrive wrong; check the machine's IOMMU and ACS settings"
                  .formatted(from.gpu.properties.getName(), to.gpu.properties.getName()));
        }
      }
    }
  }

  private static boolean isCopyCorrect(CudaBackend from, CudaBackend to, int pairIndex) {
    var values = new float[VALUE_COUNT];
    for (int i = 0; i < VALUE_COUNT; i++) {
      values[i] = (float) (pairIndex * VALUE_COUNT + i);
    }
    try (DeviceArena sourceArena = from.memory();
        DeviceArena targetArena = to.memory()) {
      Matrix source = sourceArena.allocateMatrix(1, VALUE_COUNT);
      Matrix target = targetArena.allocateMatrix(1, VALUE_COUNT);
      from.write(values, source);
      from.synchronize();
      to.dense().copy(source, target);
      return Arrays.equals(to.read(target), values);
    }
  }
}
