package tempograph.events.model.neural;

import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.events.TrainOptions;
import tempograph.events.model.FitContext;
import tempograph.events.model.ModelSpec;

/** Derives a network's sizes and constants from the options and the training split. */
public final class ArchitectureSelector {
  /** The default hidden size for a large log. */
  public static final int LARGE_HIDDEN_SIZE = 64;

  /** Below {@link #LARGE_LOG_EVENT_COUNT}, this size scores equally well in a third of the time. */
  private static final int SMALL_HIDDEN_SIZE = 32;

  private static final long LARGE_LOG_EVENT_COUNT = 200_000;

  /** The activation memory budget of one chunk. */
  private static final long CHUNK_BYTES = 1L << 30;

  private static final int MIN_CHUNK_LENGTH = 256;
  private static final int MAX_CHUNK_LENGTH = 2048;

  private ArchitectureSelector() {}

  static Architecture selectArchitecture(NetworkDefinition definition, FitContext context) {
    ModelSpec spec = context.spec();
    TrainOptions options = spec.options();
    int defaultHiddenSize =
        context.countTrainingEvents() < LARGE_LOG_EVENT_COUNT
            ? SMALL_HIDDEN_SIZE
            : LARGE_HIDDEN_SIZE;
    DatasetConstants constants =
        DatasetConstantsEstimator.estimateConstants(
            context.training().stream().map(definition::mapTypesToNodes).toList(),
            definition.getNodeCount(spec.typeCount()),
            spec.windowLength(),
            spec.intervalCount());
    var base =
        new Architecture(
            definition,
            spec.typeCount(),
            constants,
            options.hidden() == TrainOptions.AUTO ? defaultHiddenSize : options.hidden(),
            options.components(),
            options.clocks(),
            ArchitectureOptions.NONE);
    long chunkLength = CHUNK_BYTES / ActivationMemoryEstimate.of(base).bytesPerSlot();
    return base.withOptions(
        new ArchitectureOptions(
            spec.markCount(),
            options.heads(),
            DatasetConstantsEstimator.estimateWaitUnit(context.training()),
            Math.clamp(chunkLength, MIN_CHUNK_LENGTH, MAX_CHUNK_LENGTH)));
  }
}
