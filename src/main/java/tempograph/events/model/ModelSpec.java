package tempograph.events.model;

import java.util.Objects;
import tempograph.events.TrainOptions;
import tempograph.events.data.PreprocessingConfig;

/**
 * The options of a model, and the dimensions that its log determines.
 *
 * @param markCount the number of mark features per event
 * @param windowLength in the model's time unit
 */
public record ModelSpec(
    TrainOptions options, int typeCount, int markCount, double windowLength, int intervalCount) {

  public static ModelSpec of(
      TrainOptions options, int typeCount, PreprocessingConfig preprocessing) {
    return new ModelSpec(
        options,
        typeCount,
        preprocessing.marks().width(),
        preprocessing.length(),
        resolveIntervalCount(options, preprocessing));
  }

  /**
   * The model's fixed count, or else the count in {@code options}, or else the window's default.
   */
  public static int resolveIntervalCount(TrainOptions options, PreprocessingConfig preprocessing) {
    return ModelRegistry.getDefinition(options.variant())
        .getFixedIntervalCount()
        .orElse(
            Objects.requireNonNullElse(
                options.windows().intervals(), preprocessing.window().defaultIntervals()));
  }

  public ModelDefinition getDefinition() {
    return ModelRegistry.getDefinition(options.variant());
  }
}
