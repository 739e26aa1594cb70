package tempograph.events.model.neural;

import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Uploads the inputs that the host computes for a pass: event features, and the heads' targets. */
record InputLoader(Backend backend, Architecture architecture) {
  void load(PackedSequenceLayout packing, Activations pass) {
    int width = architecture.getNodeFeatureCount() - SequenceBatch.FEATURE_COUNT;
    if (width > 0) {
      backend.write(
          buildEventFeatures(packing, width),
          pass.features.columns(SequenceBatch.FEATURE_COUNT, width));
    }
    if (architecture.getHeadOutputCount() > 0) {
      backend.write(buildTargets(packing), pass.targets);
    }
  }

  private float[] buildEventFeatures(PackedSequenceLayout packing, int width) {
    int nodeCount = architecture.constants().typeCount();
    float[] features = new float[Math.multiplyExact(packing.getSlotCount() * nodeCount, width)];
    for (int index = 0; index < packing.getSequences().size(); index++) {
      EventSequence sequence = packing.getSequences().get(index);
      for (int step = 0; step < sequence.getStepCount(); step++) {
        int type = sequence.getFiredType(step);
        if (type != EventSequence.NO_EVENT) {
          int offset =
              (packing.slot(step, index) * nodeCount + architecture.definition().getNodeIndex(type))
                  * width;
          writeEvent(type, sequence.marks(), step - 1, features, offset);
        }
      }
    }
    return features;
  }

  /** Writes the features of the event's node. The initial event, at index -1, has no marks. */
  private void writeEvent(int type, float[] marks, int event, float[] features, int offset) {
    int markCount = architecture.options().markCount();
    if (event >= 0 && markCount > 0) {
      System.arraycopy(marks, event * markCount, features, offset, markCount);
    }
    if (architecture.definition().getTypeFeatureCount(architecture.typeCount()) > 0) {
      features[offset + markCount + type] = 1;
    }
  }

  private float[] buildTargets(PackedSequenceLayout packing) {
    float[] targets = new float[packing.getSlotCount() * LossKernels.TARGET_COLUMNS];
    for (int index = 0; index < packing.getSequences().size(); index++) {
      EventSequence sequence = packing.getSequences().get(index);
      for (int step = 0; step < sequence.getStepCount(); step++) {
        int offset = packing.slot(step, index) * LossKernels.TARGET_COLUMNS;
        targets[offset] = sequence.getNextType(step);
        targets[offset + 1] = (float) (sequence.gap(step) / architecture.options().waitUnit());
        targets[offset + 2] = (float) sequence.weight(step);
      }
    }
    return targets;
  }
}
