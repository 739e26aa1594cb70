package tempograph.compute.tornado;

import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;

/** A device takes as many fits at once as its heap holds. */
final class TornadoVariational implements VariationalBackend, AutoCloseable {
  /** A transfer takes an instruction for each fit. */
  private static final int MAX_BATCH_SIZE = 256;

  private final TornadoDeviceConfig config;
  private final CommandQueue queue;

  TornadoVariational(TornadoDeviceConfig config) {
    this.config = config;
    queue =
        new CommandQueue(
            config,
            SeriesProgram.PROGRAM,
            (source, target) ->
                TornadoVariationalKernels.createTransfer(source, target, config.groupCount()));
  }

  /** The host holds a copy of each fit's data. */
  @Override
  public Plan plan(int fitCount, long bytes) {
    long heap = (long) queue.heap.getSize() * Double.BYTES;
    if (bytes > heap) {
      throw new OutOfDeviceMemoryException(config.name(), bytes);
    }
    long availableBytes = Math.min(heap, Runtime.getRuntime().maxMemory()) / 2;
    return new Plan(1, Math.clamp(availableBytes / bytes, 1, MAX_BATCH_SIZE));
  }

  @Override
  public VariationalKernels open(int fitCount, Plan plan) {
    return new TornadoVariationalKernels(queue, config, fitCount);
  }

  @Override
  public void close() {
    queue.close();
  }
}
