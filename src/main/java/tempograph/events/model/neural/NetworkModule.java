package tempograph.events.model.neural;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.LossKernels.Loss;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.nn.AdamStep;
import tempograph.nn.ParameterStore;

/**
 * A network on one backend, as a sequence of kernels. Gradients are sums over the sequences, so the
 * gradients of a batch's partitions add up.
 */
public abstract class NetworkModule {
  /** How far a forward pass runs. Each stage includes the earlier ones. */
  public enum Stage {
    EDGES,
    DISTRIBUTIONS,
    /** Requires mixture distributions. */
    LIKELIHOOD
  }

  public final Backend backend;
  public final Architecture architecture;
  protected final LayerFactory layers;

  protected NetworkModule(Backend backend, DeviceArena memory, Architecture architecture) {
    this.backend = backend;
    this.architecture = architecture;
    layers = LayerFactory.of(architecture, backend, memory);
  }

  public final ParameterStore getParameters() {
    return layers.parameters();
  }

  /** Must be called after the parameters change, and before any pass. */
  public final void foldWeights() {
    layers.fusion().fold();
  }

  /** Completes the parameters' gradient, after the last backward pass. */
  public final void unfoldGradient() {
    layers.fusion().unfold();
  }

  /** Uploads the sequences of a pass. */
  protected void loadInputs(PackedSequenceLayout packing, SequenceBatch batch, Activations pass) {
    batch.load(packing.map(architecture.definition()::mapTypesToNodes));
    new InputLoader(backend, architecture).load(packing, pass);
  }

  /** Runs a causal forward pass: no output depends on a later event. */
  public final void runForward(Stage lastStage, SequenceBatch batch, Activations pass) {
    computeEdges(batch, pass);
    if (lastStage != Stage.EDGES) {
      computeDistributions(batch, pass);
    }
    if (lastStage == Stage.LIKELIHOOD) {
      backend
          .likelihood()
          .score(
              batch, architecture.clocks(), pass.distributions, pass.edges, pass.likelihoodTerms);
    }
  }

  /** Indexes the batch, and computes the edges that inference uses. */
  protected abstract void computeEdges(SequenceBatch batch, Activations pass);

  /** Computes the wait distributions and the heads' outputs, after {@link #computeEdges}. */
  protected abstract void computeDistributions(SequenceBatch batch, Activations pass);

  protected abstract StepRunner createStepRunner();

  /** Makes trackers for the current weights. The result is thread-safe. */
  protected abstract Supplier<HazardTracker> createTrackerFactory();

  /**
   * For sampling with the current weights, or null if the backend's kernels know the distributions.
   */
  protected HistoryTable.@Nullable HostHazards createHostHazards() {
    return null;
  }

  /** Adds the gradient of the training loss. */
  protected abstract void addGradient(SequenceBatch batch, Activations pass, Matrix sparsity);

  /**
   * The index of the graph that applies at {@code time}. Sampling recomputes the edges when it
   * changes.
   */
  protected int getGraphIndex(double time) {
    return 0;
  }

  /**
   * The offset of the first parameter that takes {@link AdamStep#tailRate}. By default none does.
   */
  protected int getTailOffset() {
    return getParameters().getAll().values().columns();
  }

  /** Replaces the heads' type logits with the gradient of their cross-entropy loss. */
  protected final void computeTypeLossGradient(Activations pass) {
    backend
        .losses()
        .computeGradient(
            Loss.CATEGORY, pass.headOutputs.columns(0, architecture.typeCount()), pass.targets);
  }
}
