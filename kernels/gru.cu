// Single GRU steps, a warp per row. `gates` has the columns [recurrent | reset | update | candidate].
#include "gru.cuh"

#include "batch.cuh"

namespace {

// The edge from the type that fired to a row's type, or -1 in step 0, where the edge gate is 1.
DEVICE int getFiredEdge(const Batch& batch, int step, int row) {
  if (step == 0) return -1;
  int sequence = row / batch.typeCount;
  const Slot& slot = batch.slotAt[batch.getSlot(step, sequence)];
  return batch.getGraph(slot.interval, sequence) + row % batch.typeCount * batch.typeCount + slot.firedType;
}

}  // namespace

// A plain GRU passes step 0, and then needs no batch.
KERNEL(BLOCK_THREADS, 1, gru, Batch batch, int step, const float* edges, Matrix gates, Matrix previous, Matrix next) {
  int row = getGridThread() / WARP_SIZE, hiddenSize = previous.columns;
  if (row >= gates.rows) return;
  int edge = getFiredEdge(batch, step, row);
  float edgeGate = edge < 0 ? 1 : edges[edge];
  for (int channel = getLane(); channel < hiddenSize; channel += WARP_SIZE) {
    float* gate = &gates(row, channel);
    float reset = gate[hiddenSize], update = gate[2 * hiddenSize], candidate = gate[3 * hiddenSize];
    next(row, channel) = runGruCell(gate[0], reset, update, candidate, previous(row, channel), edgeGate);
    gate[hiddenSize] = reset;
    gate[2 * hiddenSize] = update;
    gate[3 * hiddenSize] = candidate;
  }
}

KERNEL(BLOCK_THREADS, 1, gruBackward, Batch batch, int step, const float* edges, Matrix gates, Matrix previous,
       Matrix stateGradient, float* edgeGradient) {
  int row = getGridThread() / WARP_SIZE, hiddenSize = previous.columns;
  if (row >= gates.rows) return;
  int edge = getFiredEdge(batch, step, row);
  float edgeGate = edge < 0 ? 1 : edges[edge], edgeGateGradient = 0;
  for (int channel = getLane(); channel < hiddenSize; channel += WARP_SIZE) {
    float* gate = &gates(row, channel);
    float recurrent = gate[0], reset = gate[hiddenSize], update = gate[2 * hiddenSize],
          candidate = gate[3 * hiddenSize];
    float gradient = stateGradient(row, channel);
    edgeGateGradient +=
        runGruCellBackward(recurrent, reset, update, candidate, previous(row, channel), edgeGate, gradient);
    stateGradient(row, channel) = gradient;
    gate[0] = recurrent;
    gate[hiddenSize] = reset;
    gate[2 * hiddenSize] = update;
    gate[3 * hiddenSize] = candidate;
  }
  if (edge < 0) return;
  edgeGateGradient = sumOverLanes(edgeGateGradient);
  if (getLane() == 0) edgeGradient[edge] += edgeGateGradient;
}
