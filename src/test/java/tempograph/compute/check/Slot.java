package tempograph.compute.check;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** One step of one sequence. Whatever a kernel needs of it is computed from the raw events. */
record Slot(SequenceBatch batch, int sequence, int step) {
  static List<Slot> listAll(SequenceBatch batch) {
    return IntStream.range(0, batch.getLayout().getStepCount())
        .mapToObj(step -> listInStep(batch, step))
        .flatMap(List::stream)
        .toList();
  }

  static List<Slot> listInStep(SequenceBatch batch, int step) {
    return IntStream.range(0, batch.getLayout().countActiveSequences(step))
        .mapToObj(sequence -> new Slot(batch, sequence, step))
        .toList();
  }

  /** The steps of one sequence that lie in one interval. */
  static List<Slot> listInInterval(SequenceBatch batch, int sequence, int interval) {
    return IntStream.range(0, batch.getLayout().getSequences().get(sequence).getStepCount())
        .mapToObj(step -> new Slot(batch, sequence, step))
        .filter(slot -> slot.getInterval() == interval)
        .toList();
  }

  EventSequence getEvents() {
    return batch.getLayout().getSequences().get(sequence);
  }

  Slot atStep(int otherStep) {
    return new Slot(batch, sequence, otherStep);
  }

  double getTime() {
    return step == 0 ? getEvents().origin() : getEvents().times()[step - 1];
  }

  int getFiredType() {
    return step == 0 ? getEvents().initialType() : getEvents().types()[step - 1];
  }

  double getPhase() {
    double window = batch.getConstants().window();
    return getTime() < 0 ? (getTime() % window + window) / window : Math.min(getTime() / window, 1);
  }

  int getInterval() {
    return (int)
        Math.min(
            getTime() < 0 ? 0 : getPhase() * batch.getConstants().intervalCount(),
            batch.getConstants().intervalCount() - 1);
  }

  /** The latest step, up to this one, at which {@code type} fired; step 0 if there is none. */
  Slot findAnchor(int type) {
    return step == 0 || getFiredType() == type ? this : atStep(step - 1).findAnchor(type);
  }

  int getNode(int type) {
    return batch.getLayout().slot(step, sequence) * batch.getConstants().typeCount() + type;
  }

  /** The row in a matrix that holds one step alone. */
  int getStepNode(int type) {
    return sequence * batch.getConstants().typeCount() + type;
  }

  int getPair(int receiver, int sender) {
    int typeCount = batch.getConstants().typeCount();
    return ((getInterval() * batch.getSequenceCount() + sequence) * typeCount + receiver)
            * typeCount
        + sender;
  }
}
