package tempograph.events.model;

/**
 * What an observer of {@link InferenceSession#evaluateHazards} reads in a step with a positive gap:
 * the cumulative hazards and log rates at that gap, and the following.
 *
 * @param summarizesNextEvent whether it calls {@link Hazards#summarizeNextEvent} in a step that
 *     ends with an event, with the period's maximum wait and length
 * @param extraWaits gives the further waits at which it reads cumulative hazards
 */
public record HazardPlan(WindowPeriod period, boolean summarizesNextEvent, ExtraWaits extraWaits) {
  public interface ExtraWaits {
    /** For the step that begins at {@code start} and lasts {@code gap}. */
    double[] listWaits(double start, double gap);
  }
}
