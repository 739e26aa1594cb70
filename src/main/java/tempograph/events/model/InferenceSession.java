package tempograph.events.model;

import java.util.List;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;

/**
 * A model on a device. No result for a step depends on a later event. It is not thread-safe, and
 * invokes callbacks from several threads; the callbacks for one sequence are sequential.
 */
public interface InferenceSession extends AutoCloseable {
  /** The log-likelihood of times and types, summed with the sequences' weights. */
  double computeLogLikelihood(List<EventSequence> sequences);

  /**
   * Calls {@code observer} for every scored step of every sequence in order, including the final
   * step, which has no event.
   */
  void traceHazards(List<EventSequence> sequences, Observer observer);

  /**
   * As {@link #traceHazards}, for an observer that reads only what {@code plan} lists. A device can
   * then compute all of it at once. Steps without a positive gap may be left out.
   */
  default void evaluateHazards(List<EventSequence> sequences, HazardPlan plan, Observer observer) {
    traceHazards(sequences, observer);
  }

  /**
   * Samples events after each history by its rule. A history's end is ignored. All sampling stops
   * early if one history gets more than {@code eventLimit} events.
   */
  List<SampledEvents> sampleEvents(
      List<EventSequence> histories, List<SamplingRule> rules, MarkSource marks, long eventLimit);

  @Override
  void close();

  interface Observer {
    /** {@code hazards} is valid only during the call, and is computed lazily. */
    void observeStep(int sequence, int step, Hazards hazards);
  }

  interface MarkSource {
    /** The marks of a sampled event, as in {@link EventSequence#marks}. It is deterministic. */
    float[] sampleMarks(int type, double time);
  }
}
