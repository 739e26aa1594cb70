// Code shared by sweep.cu and sweep_grid.cu.
#pragma once

#include "stack.cuh"

// Beyond this absolute logit, an inclusion probability is exactly 0 or 1.
constexpr double SATURATION_LOGIT = 60;

// A Jacobi iteration has converged when no change of a standardised mean differs by more than this
// from the previous iteration's.
constexpr double CONVERGENCE_TOLERANCE = 1e-15;

// A NaN counts as a change.
DEVICE bool hasChanged(double change, double previousChange) {
  return !(fabs(change - previousChange) <= CONVERGENCE_TOLERANCE);
}

// The inclusion probability of a group with this logit.
DEVICE double computeInclusion(double logit) {
  double distance = fabs(logit), odds = distance > SATURATION_LOGIT ? 0 : exp(-distance);
  double maxProbability = 1 / (1 + odds);
  return logit > 0 ? maxProbability : odds * maxProbability;
}

// The entropy of that inclusion.
DEVICE double computeEntropy(double logit) {
  double distance = fabs(logit), odds = distance > SATURATION_LOGIT ? 0 : exp(-distance);
  double maxProbability = 1 / (1 + odds);
  return distance * odds * maxProbability - log(maxProbability);
}
