// One channel of a GRU cell, as RecurrenceKernels.java defines it.
#pragma once

#include "common.cuh"

// Activates the gates in place, and returns the next state.
DEVICE float runGruCell(float recurrent, float& reset, float& update, float& candidate, float previous,
                        float edgeGate) {
  reset = sigmoid(reset);
  update = sigmoid(update);
  candidate = fastTanh(candidate + reset * recurrent);
  return previous + edgeGate * (1 - update) * (candidate - previous);
}

// Replaces the gates with their inputs' gradients, and `gradient` with the previous state's direct
// part. Returns the gradient of `edgeGate`.
DEVICE float runGruCellBackward(float& recurrent, float& reset, float& update, float& candidate, float previous,
                                float edgeGate, float& gradient) {
  float edgeGateGradient = gradient * (1 - update) * (candidate - previous);
  float candidatePart = gradient * edgeGate * (1 - update);
  float candidateGradient = candidatePart * (1 - candidate * candidate);
  float resetGradient = candidateGradient * recurrent * reset * (1 - reset);
  recurrent = candidateGradient * reset;
  reset = resetGradient;
  update = -edgeGateGradient * edgeGate * update;
  candidate = candidateGradient;
  gradient -= candidatePart;
  return edgeGateGradient;
}
