package tempograph.events.model.neural;

import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.events.model.neural.Activations.Shape;

/** The bytes of activations that each sequence and each slot of a pass takes. */
public record ActivationMemoryEstimate(long bytesPerSequence, long bytesPerSlot) {
  public static ActivationMemoryEstimate of(Architecture architecture) {
    return new ActivationMemoryEstimate(
        measureBytes(architecture, new Shape(1, 0)), measureBytes(architecture, new Shape(0, 1)));
  }

  long estimateBytes(long sequences, long slots) {
    return sequences * bytesPerSequence + slots * bytesPerSlot;
  }

  private static long measureBytes(Architecture architecture, Shape shape) {
    long[] floats = {0};
    var _ =
        architecture
            .definition()
            .createActivations(
                architecture,
                shape,
                (rows, columns) -> {
                  floats[0] += rows * columns;
                  return new Matrix(new DeviceBuffer() {}, 0, 0, columns, columns);
                });
    return floats[0] * Float.BYTES;
  }
}
