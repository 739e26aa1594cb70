package tempograph.events.model.recurrent;

import tempograph.compute.kernel.inference.NextEventSummary;
import tempograph.compute.kernel.inference.SplitHazardFunction;
import tempograph.events.model.Hazards;

/** The hazard of any event, split among the types by the softmax of their logits. */
final class SplitHazards extends SplitHazardFunction implements Hazards {
  private final Hazards totalHazard;

  SplitHazards(Hazards totalHazard, float[] typeLogits) {
    super(totalHazard, typeLogits);
    this.totalHazard = totalHazard;
  }

  @Override
  public NextEventSummary summarizeNextEvent(int typeCount, double reach, double cap) {
    NextEventSummary summary = totalHazard.summarizeNextEvent(1, reach, cap);
    return new NextEventSummary(probabilities, summary.meanWait(), summary.medianWait());
  }
}
