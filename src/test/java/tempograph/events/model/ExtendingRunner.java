package tempograph.events.model;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.inference.EventSampler;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;

/** A session that computes its hazards on the host, and therefore samples there. */
public interface ExtendingRunner extends InferenceSession {
  int getTypeCount();

  /**
   * Appends the events of {@code generator} to each history until it returns null. A history's end
   * time is ignored. A history that occurs several times in the list is run once.
   */
  void extendHistories(List<EventSequence> histories, EventGenerator generator);

  @Override
  default List<SampledEvents> sampleEvents(
      List<EventSequence> histories, List<SamplingRule> rules, MarkSource marks, long eventLimit) {
    int typeCount = getTypeCount();
    List<EventSampler> samplers =
        rules.stream().map(rule -> new EventSampler(rule, typeCount)).toList();
    List<SampledEvents> results = Stream.generate(SampledEvents::new).limit(rules.size()).toList();
    var limitExceeded = new AtomicBoolean();
    extendHistories(
        histories,
        (history, now, hazards) -> {
          EventSampler sampler = samplers.get(history);
          SampledEvents result = results.get(history);
          if (result.getCount() > eventLimit) {
            limitExceeded.set(true);
          }
          double origin = sampler.getOrigin(now);
          int type =
              limitExceeded.get()
                  ? EventSequence.NO_EVENT
                  : sampler.sampleEvent(
                      ConditionalHazards.conditionOnNoEvent(origin - now, hazards, typeCount),
                      origin);
          result.setProbability(sampler.getProbability());
          if (type == EventSequence.NO_EVENT) {
            return null;
          }
          result.add(sampler.getTime(), type);
          return new Event(sampler.getTime(), type);
        });
    return results;
  }

  interface EventGenerator {
    /** The event after the step that began at {@code now}, or null to end this history. */
    @Nullable Event generateEvent(int history, double now, Hazards hazards);
  }

  /** An event to add, later than the one before it. */
  record Event(double time, int type) {}
}
