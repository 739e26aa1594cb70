package tempograph.events.data;

import java.util.List;
import java.util.stream.Stream;
import tempograph.compute.kernel.sequence.EventSequence;

/** A log's training, validation and test sequences. Each split has at least one event. */
public record DatasetSplits(
    List<EventSequence> training, List<EventSequence> validation, List<EventSequence> test) {
  /** The validation and test sequences. */
  public List<EventSequence> listHeldOut() {
    return Stream.concat(validation.stream(), test.stream()).toList();
  }

  public List<EventSequence> listAll() {
    return Stream.concat(training.stream(), listHeldOut().stream()).toList();
  }
}
