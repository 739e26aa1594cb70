package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;
import static tempograph.compute.check.Doubles.set;

import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

final class ReferenceBatch implements SequenceBatch {
  private final DatasetConstants constants;
  private final int maxSequenceCount;
  private final int maxSlotCount;
  private PackedSequenceLayout packing;

  ReferenceBatch(DatasetConstants constants, int maxSequenceCount, int maxSlotCount) {
    this.constants = constants;
    this.maxSequenceCount = maxSequenceCount;
    this.maxSlotCount = maxSlotCount;
  }

  @Override
  public DatasetConstants getConstants() {
    return constants;
  }

  @Override
  public void load(PackedSequenceLayout newPacking) {
    assertThat(newPacking.getSequences()).hasSizeLessThanOrEqualTo(maxSequenceCount);
    assertThat(newPacking.getSlotCount()).isLessThanOrEqualTo(maxSlotCount);
    packing = newPacking;
  }

  @Override
  public PackedSequenceLayout getLayout() {
    return packing;
  }

  private void encodeFiredTypes(Matrix nodes) {
    Doubles.clear(nodes);
    for (Slot slot : Slot.listAll(this)) {
      for (int type = 0; type < constants.typeCount() && slot.getFiredType() >= 0; type++) {
        set(nodes, slot.getNode(type), slot.getFiredType() % nodes.columns(), 1);
      }
    }
  }

  @Override
  public void index(Matrix features, Matrix firedTypes) {
    if (firedTypes.columns() > 0) {
      encodeFiredTypes(firedTypes);
    }
    Doubles.clear(features);
    for (Slot slot : Slot.listAll(this)) {
      double angle = 2 * Math.PI * constants.intervalCount() * slot.getPhase();
      for (int type = 0; type < constants.typeCount(); type++) {
        int node = slot.getNode(type);
        set(features, node, 0, slot.getFiredType() == type ? 1 : 0);
        if (slot.step() > 0) {
          double wait = slot.getTime() - slot.atStep(slot.step() - 1).findAnchor(type).getTime();
          set(features, node, 1, (Math.log(wait) - constants.logMean()) / constants.logStd());
        }
        set(features, node, 2, 2 * slot.getPhase() - 1);
        set(features, node, 3, Math.sin(angle));
        set(features, node, 4, Math.cos(angle));
      }
    }
  }
}
