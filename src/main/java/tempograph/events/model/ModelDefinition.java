package tempograph.events.model;

import java.util.OptionalInt;
import tempograph.events.Limits;
import tempograph.events.TrainOptions;

/** One {@code --model} value: how it is fitted and read, and which options apply to it. */
public interface ModelDefinition {
  FitResult<? extends PointProcess> fit(FitContext context);

  /** Reads what {@link PointProcess#write} wrote. */
  PointProcess read(ModelReader reader);

  /** Whether training also estimates a graph, which the model file then stores. */
  default boolean hasGraph() {
    return false;
  }

  default int getMaxTypeCount() {
    return Limits.NETWORK_TYPES;
  }

  /** Whether a comparison passes {@link TrainOptions#heads} on to this model. */
  default boolean acceptsHeads() {
    return false;
  }

  /** The only interval count that the model allows, or empty if it allows any. */
  default OptionalInt getFixedIntervalCount() {
    return OptionalInt.empty();
  }
}
