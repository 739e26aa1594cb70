package tempograph.events.model;

import java.util.List;

/**
 * A fitted model and the metrics of its fit.
 *
 * @param curve the validation NLL after each epoch; empty for a model without epochs
 * @param eventsPerSecond the training throughput, excluding validation
 */
public record FitResult<M>(
    M model, List<Double> curve, double validationNll, double eventsPerSecond) {
  public int getEpochCount() {
    return curve.size();
  }

  public <T> FitResult<T> withModel(T newModel) {
    return new FitResult<>(newModel, curve, validationNll, eventsPerSecond);
  }
}
