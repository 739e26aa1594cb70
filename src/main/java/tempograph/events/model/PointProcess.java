package tempograph.events.model;

import java.util.List;
import tempograph.compute.Device;
import tempograph.events.TrainOptions;

/** A fitted event model, independent of any device. Times are in the unit of its sequences. */
public interface PointProcess {
  int getTypeCount();

  /** Loads the model on {@code device}. This is cheap, and the session is reusable. */
  InferenceSession openSession(Device device);

  /** This model with further types, of which it has learned nothing. */
  PointProcess addTypes(ModelSpec spec);

  /**
   * Continues the fit on the training part of {@code context}.
   *
   * @param rates the constant rates of {@code prior}
   */
  FitResult<? extends PointProcess> refit(FitContext context, PriorData prior, List<Double> rates);

  /** Writes the parameters, for {@link ModelDefinition#read}. */
  void write(ModelWriter writer);

  /** Replaces each {@link TrainOptions#AUTO} whose value the model file must record. */
  default TrainOptions resolveOptions(TrainOptions options) {
    return options;
  }
}
