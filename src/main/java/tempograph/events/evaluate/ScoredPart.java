package tempograph.events.evaluate;

import java.util.List;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.ModelComponents;

/**
 * The sequences to score, and the weights to score them with.
 *
 * @param excludesTrainingEvents whether the log has training events, which are not among them
 * @param trainingEventCount how many of their events {@code fitted} was trained on
 */
public record ScoredPart(
    ModelComponents fitted,
    List<EventSequence> sequences,
    boolean excludesTrainingEvents,
    long trainingEventCount) {
  public static ScoredPart ofHeldOut(ModelComponents fitted, List<EventSequence> sequences) {
    return new ScoredPart(fitted, sequences, true, 0);
  }
}
