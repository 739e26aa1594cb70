package tempograph.events.model.neural;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.neural.Activations.Shape;
import tempograph.events.model.neural.NetworkModule.Stage;
import tempograph.nn.AdamStep;
import tempograph.nn.ParameterStore;
import tempograph.nn.RotatedAdam;

/** A copy of the network on one backend, which processes its partition of each batch in passes. */
public final class Replica implements AutoCloseable {
  /** The replay key of a training pass. */
  private record TrainingKey(Shape shape, boolean folds, boolean unfolds, boolean updates) {}

  private record ForwardKey(Shape shape, Stage lastStage) {}

  private final Backend backend;
  private final Architecture architecture;
  private final ActivationMemoryEstimate memoryEstimate;
  private final DeviceArena memory;
  private final NetworkModule module;

  /** Adam's settings, and then the sparsity. */
  private final Matrix settings;

  private final Matrix received;
  private @Nullable RotatedAdam optimiser;
  private @Nullable ActivationWorkspace workspace;

  /** The activation memory budget of a pass. It decreases after an allocation fails. */
  private long passBytes;

  Replica(Backend backend, Architecture architecture) {
    this.backend = backend;
    this.architecture = architecture;
    memoryEstimate = ActivationMemoryEstimate.of(architecture);
    passBytes = backend.getMicroBatchLimits().bytes();
    memory = backend.memory();
    try {
      module = architecture.definition().createModule(backend, memory, architecture);
      settings = memory.allocateMatrix(1, AdamStep.SETTING_COUNT + 1);
      received = memory.allocateMatrix(1, module.getParameters().getAll().values().columns());
    } catch (RuntimeException e) {
      memory.close();
      throw e;
    }
  }

  NetworkModule getModule() {
    return module;
  }

  ParameterStore getParameters() {
    return module.getParameters();
  }

  /** Adds the gradient of {@code partition}. If {@code wholeBatch}, also applies the Adam step. */
  void computeGradient(
      List<BatchItem> partition, AdamStep step, double sparsity, boolean wholeBatch) {
    float[] values = Arrays.copyOf(step.toSettings(), settings.columns());
    values[AdamStep.SETTING_COUNT] = (float) sparsity;
    retryOnOutOfMemory(() -> backend.write(values, settings));
    if (wholeBatch) {
      // A recorded pass cannot allocate.
      retryOnOutOfMemory(this::getOptimiser);
    }
    for (int completedCount = 0; completedCount < partition.size(); ) {
      PackedSequenceLayout packing = packNextPass(partition, completedCount);
      int end = completedCount + packing.getSequences().size();
      boolean last = end == partition.size();
      TrainingKey key =
          new TrainingKey(Shape.of(packing), completedCount == 0, last, last && wholeBatch);
      try {
        ForwardPass pass = loadPass(packing);
        pass.workspace()
            .replay(
                key, () -> runTrainingPass(pass.workspace().getBatch(), pass.activations(), key));
        completedCount = end;
      } catch (OutOfDeviceMemoryException e) {
        // Restart the partition: the gradient may be partial, but the weights change only at the
        // end.
        reducePassBudget(packing, e);
        backend.dense().clear(getParameters().getAll().gradient());
        completedCount = 0;
      }
    }
  }

  private void runTrainingPass(SequenceBatch batch, Activations pass, TrainingKey key) {
    if (key.folds) {
      module.foldWeights();
    }
    module.addGradient(batch, pass, settings.columns(AdamStep.SETTING_COUNT, 1));
    if (key.unfolds) {
      module.unfoldGradient();
    }
    if (key.updates) {
      runAdam();
    }
  }

  /** Applies the Adam step that was passed to {@link #computeGradient}. */
  void updateWeights() {
    retryOnOutOfMemory(this::runAdam);
  }

  private void runAdam() {
    getOptimiser()
        .updateWeights(module.getTailOffset(), settings.columns(0, AdamStep.SETTING_COUNT));
  }

  /** Only the leader of a training run needs one, so it is created on demand. */
  RotatedAdam getOptimiser() {
    if (optimiser == null) {
      optimiser =
          new RotatedAdam(
              backend, memory, architecture.createRotationLayout(), getParameters().getAll());
    }
    return optimiser;
  }

  /** Adds the gradient of {@code other}, which must be synchronized, to this one's. */
  void addGradient(Replica other) {
    retryOnOutOfMemory(
        () -> backend.dense().copy(other.getParameters().getAll().gradient(), received));
    retryOnOutOfMemory(
        () -> backend.dense().addRows(received, getParameters().getAll().gradient()));
  }

  /** Copies the weights of {@code leader}, which must be synchronized, and clears the gradient. */
  void copyWeights(Replica leader) {
    retryOnOutOfMemory(() ->
        backend
            .dense()
            .copy(leader.getParameters().getAll().values(), getParameters().getAll().values()));
    backend.dense().clear(getParameters().getAll().gradient());
  }

  /**
   * Runs {@code partition} forward up to {@code lastStage}, and calls {@code results} with each
   * pass.
   */
  public void runForward(
      List<BatchItem> partition, Stage lastStage, Consumer<ForwardPass> results) {
    if (partition.isEmpty()) {
      return;
    }
    retryOnOutOfMemory(module::foldWeights);
    for (int completedCount = 0; completedCount < partition.size(); ) {
      PackedSequenceLayout packing = packNextPass(partition, completedCount);
      ForwardPass pass;
      try {
        pass = loadPass(packing);
        pass.workspace()
            .replay(
                new ForwardKey(Shape.of(packing), lastStage),
                () ->
                    module.runForward(lastStage, pass.workspace().getBatch(), pass.activations()));
      } catch (OutOfDeviceMemoryException e) {
        reducePassBudget(packing, e);
        continue;
      }
      results.accept(pass);
      completedCount += packing.getSequences().size();
    }
  }

  void synchronize() {
    backend.synchronize();
  }

  private PackedSequenceLayout packNextPass(List<BatchItem> partition, int completedCount) {
    List<BatchItem> remaining = partition.subList(completedCount, partition.size());
    return BatchPartitioner.packNextPass(
        remaining, backend, architecture.constants().typeCount(), memoryEstimate, passBytes);
  }

  /**
   * Halves the budget. A single sequence cannot be split, and is retried once in a workspace of its
   * exact size.
   */
  private void reducePassBudget(PackedSequenceLayout failed, OutOfDeviceMemoryException failure) {
    long required =
        memoryEstimate.estimateBytes(failed.getSequences().size(), failed.getSlotCount());
    if (failed.getSequences().size() == 1 && passBytes < required) {
      throw failure;
    }
    freeWorkspace();
    passBytes = Math.min(passBytes, required) / 2;
  }

  /** On OutOfDeviceMemoryException, frees the activation workspace and retries once. */
  private void retryOnOutOfMemory(Runnable kernels) {
    try {
      kernels.run();
    } catch (OutOfDeviceMemoryException e) {
      freeWorkspace();
      kernels.run();
    }
  }

  private ForwardPass loadPass(PackedSequenceLayout packing) {
    Shape shape = Shape.of(packing);
    if (workspace == null || !workspace.canHold(shape)) {
      Shape capacity = workspace == null ? shape : growCapacity(workspace.getCapacity(), shape);
      freeWorkspace();
      workspace = new ActivationWorkspace(backend, architecture, capacity);
    }
    Activations activations = workspace.getActivations(shape);
    module.loadInputs(packing, workspace.getBatch(), activations);
    return new ForwardPass(module, packing, workspace, activations);
  }

  /**
   * A capacity for both shapes, with 25 % more slots if the budget allows. Reallocation discards a
   * GPU's recorded graphs, so it should be rare.
   */
  private Shape growCapacity(Shape current, Shape required) {
    int sequenceCount = Math.max(current.sequenceCount(), required.sequenceCount());
    long slotCount =
        required.slotCount() <= current.slotCount()
            ? current.slotCount()
            : required.slotCount() * 5L / 4;
    return memoryEstimate.estimateBytes(sequenceCount, slotCount) <= passBytes
        ? new Shape(sequenceCount, Math.toIntExact(slotCount))
        : required;
  }

  private void freeWorkspace() {
    if (workspace != null) {
      workspace.close();
      workspace = null;
    }
  }

  @Override
  public void close() {
    freeWorkspace();
    memory.close();
  }
}
