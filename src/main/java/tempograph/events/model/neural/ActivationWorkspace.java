package tempograph.events.model.neural;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.neural.Activations.Shape;

/**
 * Preallocated activations for any pass up to one shape, so that a training step allocates nothing.
 */
public final class ActivationWorkspace implements AutoCloseable {
  private final Architecture architecture;
  private final Shape capacity;
  private final DeviceArena memory;
  private final List<Matrix> matrices = new ArrayList<>();
  private final SequenceBatch batch;

  ActivationWorkspace(Backend backend, Architecture architecture, Shape capacity) {
    this.architecture = architecture;
    this.capacity = capacity;
    memory = backend.memory();
    try {
      batch =
          memory.allocateBatch(
              architecture.constants(), capacity.sequenceCount(), capacity.slotCount());
      var _ =
          architecture
              .definition()
              .createActivations(
                  architecture,
                  capacity,
                  (rows, columns) -> {
                    matrices.add(memory.allocateMatrix(Math.toIntExact(rows), columns));
                    return matrices.getLast();
                  });
    } catch (RuntimeException e) {
      memory.close();
      throw e;
    }
  }

  Shape getCapacity() {
    return capacity;
  }

  boolean canHold(Shape shape) {
    return shape.sequenceCount() <= capacity.sequenceCount()
        && shape.slotCount() <= capacity.slotCount();
  }

  public SequenceBatch getBatch() {
    return batch;
  }

  Activations getActivations(Shape shape) {
    Iterator<Matrix> next = matrices.iterator();
    return architecture
        .definition()
        .createActivations(architecture, shape, (rows, _) -> next.next().firstRows((int) rows));
  }

  /** See {@link DeviceArena#replay}. */
  void replay(Object key, Runnable kernels) {
    memory.replay(key, kernels);
  }

  @Override
  public void close() {
    memory.close();
  }
}
