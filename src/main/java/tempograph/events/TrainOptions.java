package tempograph.events;

import java.util.Locale;
import java.util.function.Consumer;
import tempograph.compute.Clocks;
import tempograph.events.model.ModelRegistry;
import tempograph.io.InputException;

/**
 * How a model is trained. Start from {@link #DEFAULT}.
 *
 * @param hidden the size of each type's state, or {@link #AUTO}
 * @param components the log-normals in the mixture for a wait
 * @param epochs the maximum number of passes over the training part, or {@link #AUTO}
 * @param batch the sequences in a step, or {@link #AUTO}
 * @param learningRate Adam's peak rate, or {@link #AUTO} for one that suits {@code hidden}
 * @param sparsity the penalty per event that an edge passes to another type, in nats
 * @param heads whether VAETPP also learns the paper's linear heads for the next wait and type
 * @param seed of the split, the dequantization of rounded times, and training
 * @param selectsVariant whether {@link Variant#HAWKES} replaces {@code variant} for a log with more
 *     than {@link Limits#DEFAULT_NETWORK_TYPES} types. {@link #withVariant} turns it off
 */
public record TrainOptions(
    WindowOptions windows,
    Variant variant,
    Clocks clocks,
    int hidden,
    int components,
    int epochs,
    int batch,
    double learningRate,
    double sparsity,
    boolean heads,
    long seed,
    boolean selectsVariant) {
  /** Chosen to suit the size of the log. */
  public static final int AUTO = 0;

  public static final TrainOptions DEFAULT =
      new TrainOptions(
          WindowOptions.DEFAULT,
          Variant.VAETPP,
          Clocks.HEARD,
          /* hidden= */ AUTO,
          /* components= */ 16,
          /* epochs= */ AUTO,
          /* batch= */ AUTO,
          /* learningRate= */ AUTO,
          /* sparsity= */ 0.001,
          /* heads= */ false,
          /* seed= */ 0,
          /* selectsVariant= */ true);

  public TrainOptions {
    if (hidden != AUTO) {
      Limits.check("`hidden`", hidden, Limits.HIDDEN);
    }
    Limits.check("`components`", components, Limits.COMPONENTS);
    if (epochs < 0 || batch < 0) {
      throw new InputException((epochs < 0 ? "`epochs`" : "`batch`") + " must be at least 1");
    }
    if (!(learningRate >= 0 && learningRate <= 1)) {
      throw new InputException("`learningRate` must be between 0 and 1, not " + learningRate);
    }
    if (!Double.isFinite(sparsity) || sparsity < 0) {
      throw new InputException("`sparsity` must be a number from 0 up, not " + sparsity);
    }
    Integer intervals = windows.intervals();
    if (intervals != null
        && intervals
            != ModelRegistry.getDefinition(variant).getFixedIntervalCount().orElse(intervals)) {
      throw new InputException(
          "`variant` %s has one graph; leave out `intervals`"
              .formatted(variant.name().toLowerCase(Locale.ROOT)));
    }
  }

  public TrainOptions withWindows(WindowOptions windows) {
    return modifyCopy(copy -> copy.windows = windows);
  }

  public TrainOptions withVariant(Variant variant) {
    return modifyCopy(copy -> {
      copy.variant = variant;
      copy.selectsVariant = false;
    });
  }

  public TrainOptions withClocks(Clocks clocks) {
    return modifyCopy(copy -> copy.clocks = clocks);
  }

  public TrainOptions withHidden(int hidden) {
    return modifyCopy(copy -> copy.hidden = hidden);
  }

  public TrainOptions withComponents(int components) {
    return modifyCopy(copy -> copy.components = components);
  }

  public TrainOptions withEpochs(int epochs) {
    return modifyCopy(copy -> copy.epochs = epochs);
  }

  public TrainOptions withBatch(int batch) {
    return modifyCopy(copy -> copy.batch = batch);
  }

  public TrainOptions withLearningRate(double learningRate) {
    return modifyCopy(copy -> copy.learningRate = learningRate);
  }

  public TrainOptions withSparsity(double sparsity) {
    return modifyCopy(copy -> copy.sparsity = sparsity);
  }

  public TrainOptions withHeads(boolean heads) {
    return modifyCopy(copy -> copy.heads = heads);
  }

  public TrainOptions withSeed(long seed) {
    return modifyCopy(copy -> copy.seed = seed);
  }

  private TrainOptions modifyCopy(Consumer<MutableCopy> change) {
    var copy = new MutableCopy();
    change.accept(copy);
    return new TrainOptions(
        copy.windows,
        copy.variant,
        copy.clocks,
        copy.hidden,
        copy.components,
        copy.epochs,
        copy.batch,
        copy.learningRate,
        copy.sparsity,
        copy.heads,
        copy.seed,
        copy.selectsVariant);
  }

  private final class MutableCopy {
    WindowOptions windows = windows();
    Variant variant = variant();
    Clocks clocks = clocks();
    int hidden = hidden();
    int components = components();
    int epochs = epochs();
    int batch = batch();
    double learningRate = learningRate();
    double sparsity = sparsity();
    boolean heads = heads();
    long seed = seed();
    boolean selectsVariant = selectsVariant();
  }
}
