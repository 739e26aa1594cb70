package tempograph.events.model.neural;

import tempograph.compute.kernel.sequence.EventSequence;

/**
 * A network with one node that receives every event. The type is a feature, and the head has an
 * output per type.
 */
public interface SingleNodeDefinition extends NetworkDefinition {
  @Override
  default int getNodeCount(int typeCount) {
    return 1;
  }

  @Override
  default int getNodeIndex(int type) {
    return 0;
  }

  @Override
  default EventSequence mapTypesToNodes(EventSequence sequence) {
    return new EventSequence(
        sequence.times(),
        new int[sequence.getEventCount()],
        sequence.end(),
        Math.min(sequence.initialType(), 0),
        sequence.weight(),
        sequence.marks(),
        sequence.contextCount(),
        sequence.origin());
  }

  @Override
  default int getTypeFeatureCount(int typeCount) {
    return typeCount;
  }

  @Override
  default int getHeadOutputCount(Architecture architecture) {
    return architecture.typeCount();
  }
}
