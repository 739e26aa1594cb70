// All steps of a GRU in one launch, as GruSequence.java defines it. Rows are independent, so a warp runs all steps for
// 16 of them without a barrier. A lane reads back only what it wrote itself.
#include "fragment.cuh"
#include "gru.cuh"

namespace {

constexpr int SEQUENCE_THREADS = 256, STATE_GATES = 3;
enum Gate { RECURRENT, RESET, UPDATE, CANDIDATE };

struct GruSequence {
  Matrix weights, recurrentBias, gates, previous;
  Matrix states;  // their gradient in the backward pass
  int stepCount, reversed;

  DEVICE int getHiddenSize() const { return states.columns; }
  DEVICE int getStepRows() const { return states.rows / stepCount; }

  // The warp's rows in the step that runs after `runIndex` others.
  DEVICE FragmentRows getRows(const Matrix& matrix, int runIndex, int firstRow) const {
    int start = (reversed ? stepCount - 1 - runIndex : runIndex) * getStepRows();
    return FragmentRows(matrix, start + firstRow, start + getStepRows());
  }

  // Prefetches the 128-byte line that follows `fragment` in one part of the rows.
  DEVICE void prefetchNextLine(const FragmentRows& rows, int part, int fragment) const {
    int column = (fragment + 2) * FRAGMENT_SIZE;
    if (fragment % 2 == 0 && column < getHiddenSize()) rows.prefetch(part * getHiddenSize() + column);
  }

  DEVICE FragmentRows getGate(const FragmentRows& rows, int gate) const {
    return rows.getColumns(gate * getHiddenSize(), getHiddenSize());
  }
};

template <int FRAGMENTS>
struct GateWeights {
  WeightFragment byGate[STATE_GATES][FRAGMENTS][FRAGMENTS];

  static DEVICE const GateWeights& pack(const GruSequence& gru, bool backward) {
    GateWeights& packed = *dynamicShared<GateWeights>();
#pragma unroll 1
    for (int gate = 0; gate < STATE_GATES; gate++) {
      int hiddenSize = gru.getHiddenSize();
      packWeights(packed.byGate[gate], {&gru.weights(gate * hiddenSize, 0), hiddenSize, hiddenSize, gru.weights.stride},
                  backward);
    }
    __syncthreads();
    return packed;
  }
};

template <int FRAGMENTS>
DEVICE void runForward(const GruSequence& gru) {
  const auto& weights = GateWeights<FRAGMENTS>::pack(gru, false);
  for (int firstRow = getFirstRowOfWarp(); firstRow < gru.getStepRows(); firstRow += getRowsPerRound()) {
    for (int runIndex = 0; runIndex < gru.stepCount; runIndex++) {
      FragmentRows gates = gru.getRows(gru.gates, runIndex, firstRow),
                   previous = gru.getRows(gru.previous, runIndex, firstRow);
      FragmentRows states = gru.getRows(gru.states, runIndex, firstRow);
      Fragment operand[FRAGMENTS];
#pragma unroll
      for (int i = 0; i < FRAGMENTS; i++) {
        if (runIndex == 0) previous.store(i, {});
        operand[i] = runIndex == 0 ? Fragment{} : previous.load(i).round();
      }
#pragma unroll 1
      for (int i = 0; i * FRAGMENT_SIZE < gru.getHiddenSize(); i++) {
        Fragment reset = gru.getGate(gates, RESET).load(i), update = gru.getGate(gates, UPDATE).load(i);
        Fragment candidate = gru.getGate(gates, CANDIDATE).load(i), state = previous.load(i);
        Fragment recurrent = FragmentRows::cycle(gru.recurrentBias, 0).load(i), sums[STATE_GATES] = {};
        if (getThreadInGroup() != RECURRENT) gru.prefetchNextLine(gates, getThreadInGroup(), i);
        if (runIndex > 0) {
#pragma unroll
          for (int j = 0; j < FRAGMENTS * STATE_GATES; j++) {
            multiplyAdd(sums[j % STATE_GATES], operand[j / STATE_GATES],
                        weights.byGate[j % STATE_GATES][i][j / STATE_GATES]);
          }
        }
#pragma unroll
        for (int j = 0; j < 8; j++) {
          recurrent[j] += sums[RECURRENT][j], reset[j] += sums[RESET][j], update[j] += sums[UPDATE][j];
          state[j] = runGruCell(recurrent[j], reset[j], update[j], candidate[j], state[j], 1);
        }
        states.store(i, state);
        gru.getGate(gates, RECURRENT).store(i, recurrent);
        gru.getGate(gates, RESET).store(i, reset);
        gru.getGate(gates, UPDATE).store(i, update);
        gru.getGate(gates, CANDIDATE).store(i, candidate);
      }
    }
  }
}

template <int FRAGMENTS>
DEVICE void runBackward(const GruSequence& gru) {
  const auto& weights = GateWeights<FRAGMENTS>::pack(gru, true);
  for (int firstRow = getFirstRowOfWarp(); firstRow < gru.getStepRows(); firstRow += getRowsPerRound()) {
    for (int runIndex = gru.stepCount - 1; runIndex >= 0; runIndex--) {
      FragmentRows gates = gru.getRows(gru.gates, runIndex, firstRow),
                   previous = gru.getRows(gru.previous, runIndex, firstRow);
      FragmentRows gradients = gru.getRows(gru.states, runIndex, firstRow);
      FragmentRows previousGradients = gru.getRows(gru.states, max(runIndex - 1, 0), firstRow);
      Fragment sums[FRAGMENTS];
#pragma unroll
      for (int i = 0; i < FRAGMENTS; i++) sums[i] = runIndex > 0 ? previousGradients.load(i) : Fragment{};
#pragma unroll 1
      for (int i = 0; i * FRAGMENT_SIZE < gru.getHiddenSize(); i++) {
        Fragment values[STATE_GATES + 1], state = previous.load(i), gradient = gradients.load(i);
#pragma unroll
        for (int gate = 0; gate <= CANDIDATE; gate++) values[gate] = gru.getGate(gates, gate).load(i);
        gru.prefetchNextLine(gates, getThreadInGroup(), i);
        if (getThreadInGroup() == 0) gru.prefetchNextLine(previous, 0, i);
        if (getThreadInGroup() == 1) gru.prefetchNextLine(gradients, 0, i);
#pragma unroll
        for (int j = 0; j < 8; j++) {
          runGruCellBackward(values[RECURRENT][j], values[RESET][j], values[UPDATE][j], values[CANDIDATE][j], state[j],
                             1, gradient[j]);
        }
#pragma unroll
        for (int gate = 0; gate <= CANDIDATE; gate++) gru.getGate(gates, gate).store(i, values[gate]);
        if (runIndex == 0) continue;
        // Registers cannot be indexed dynamically, so every fragment index is compared.
#pragma unroll
        for (int j = 0; j < 8 * FRAGMENTS; j++) {
          if (j / 8 == i) sums[j / 8][j % 8] += gradient[j % 8];
        }
#pragma unroll
        for (int gate = 0; gate < STATE_GATES; gate++) multiplyAdd(sums, values[gate], weights.byGate[gate], i);
      }
#pragma unroll
      for (int i = 0; i < FRAGMENTS; i++) {
        if (runIndex > 0) previousGradients.store(i, sums[i]);
      }
    }
  }
}

}  // namespace

// A kernel's name has its largest hidden size.
#define GRU_SEQUENCE(hiddenSize)                                                  \
  KERNEL(SEQUENCE_THREADS, 1, gruSequence##hiddenSize, GruSequence gru) {         \
    runForward<hiddenSize / FRAGMENT_SIZE>(gru);                                  \
  }                                                                               \
  KERNEL(SEQUENCE_THREADS, 1, gruSequenceBackward##hiddenSize, GruSequence gru) { \
    runBackward<hiddenSize / FRAGMENT_SIZE>(gru);                                 \
  }

GRU_SEQUENCE(32)
GRU_SEQUENCE(64)
GRU_SEQUENCE(128)
