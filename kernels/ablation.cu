// Edge ablation. A variant is a sequence of the source batch without one sender's edges, and the
// variants run through the decoder as a batch of their own. See Ablation.java.
#include "batch.cuh"

namespace {

struct Variant {
  int sequence, sender;
};

struct StepRange {
  int sequence, firstStep, endStep;
};

}  // namespace

// Copies the source's features and edges to the variants, without the ablated sender's edges.
KERNEL(BLOCK_THREADS, 1, gatherVariants, Batch source, Batch batch, const Variant* variants, Matrix sourceFeatures,
       Matrix features, const float* sourceEdges, float* edges) {
  int typeCount = batch.typeCount, usedNodeCount = batch.getUsedSlotCount() * typeCount;
  for (long index = getGridThread(); index < features.size(); index += getGridThreadCount()) {
    Cell cell = getCell(index, features.columns);
    float value = 0;
    if (cell.row < usedNodeCount) {
      const Slot& slot = batch.slotAt[cell.row / typeCount];
      int sourceSlot = source.getSlot(slot.step, variants[slot.sequence].sequence);
      value = sourceFeatures(sourceSlot * typeCount + cell.row % typeCount, cell.column);
    }
    features(cell.row, cell.column) = value;
  }
  for (long index = getGridThread(); index < batch.getPairCount(); index += getGridThreadCount()) {
    Cell cell = getCell(index, typeCount * typeCount);
    Variant variant = variants[cell.row % batch.sequenceCount];
    bool ablated = cell.column % typeCount == variant.sender && cell.column / typeCount != variant.sender;
    int graph = source.getGraph(cell.row / batch.sequenceCount, variant.sequence);
    edges[index] = ablated ? 0 : sourceEdges[graph + cell.column];
  }
}

// A thread per range, receiver and sender. `variantIndices` is by source sequence and sender; the
// batch holds the variants from `firstVariant` on.
KERNEL(BLOCK_THREADS, 1, sumAblatedRanges, Batch source, Batch batch, const StepRange* ranges,
       const int* variantIndices, int firstVariant, const float* fullTerms, const float* terms, Matrix evidence) {
  if (getGridThread() >= evidence.size()) return;
  Cell cell = getCell(getGridThread(), evidence.columns);
  StepRange range = ranges[cell.row];
  int receiver = cell.column / batch.typeCount, sender = cell.column % batch.typeCount;
  int variant = variantIndices[range.sequence * batch.typeCount + sender] - firstVariant;
  if (variant < 0 || variant >= batch.sequenceCount || receiver == sender) return;
  double evidenceSum = 0;
  for (int step = range.firstStep; step < range.endStep; step++) {
    int fullSlot = source.getSlot(step, range.sequence), slot = batch.getSlot(step, variant);
    evidenceSum += fullTerms[source.getNode(fullSlot, receiver)] - terms[batch.getNode(slot, receiver)];
  }
  evidence(cell.row, cell.column) = evidenceSum;
}
