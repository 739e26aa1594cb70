// Clipped Adam, as OptimiserKernels.java defines it.
#include "common.cuh"

namespace {

constexpr float FIRST_DECAY = 0.9f, SECOND_DECAY = 0.99f, EPSILON = 1e-8f;

enum Row { WEIGHTS, GRADIENT, FIRST_MOMENT, SECOND_MOMENT };
enum Setting { GRADIENT_SCALE, MAX_NORM, RATE, TAIL_RATE, SECOND_CORRECTION };

}  // namespace

// Each block's part of the gradient's squared norm.
KERNEL(BLOCK_THREADS, 1, sumSquares, Matrix state, double* parts) {
  double sum = 0;
  for (long index = getGridThread(); index < state.columns; index += getGridThreadCount()) {
    double gradient = state(GRADIENT, index);
    sum += gradient * gradient;
  }
  sum = sumOverBlock(sum);
  if (threadIdx.x == 0) parts[blockIdx.x] = sum;
}

// On the same grid. Every block adds the parts in the same order, and so finds the same norm.
KERNEL(BLOCK_THREADS, 1, adam, Matrix state, int tail, const float* settings, const double* parts) {
  double squares = 0;
  for (unsigned part = threadIdx.x; part < gridDim.x; part += blockDim.x) squares += parts[part];
  float norm = static_cast<float>(sqrt(sumOverBlock(squares)) * fabsf(settings[GRADIENT_SCALE]));
  float scale = settings[GRADIENT_SCALE] * fminf(1, settings[MAX_NORM] / (norm + 1e-6f));
  for (long index = getGridThread(); index < state.columns; index += getGridThreadCount()) {
    if (isfinite(norm)) {
      float gradient = scale * state(GRADIENT, index), weight = state(WEIGHTS, index);
      float first = state(FIRST_MOMENT, index), second = state(SECOND_MOMENT, index);
      first += (1 - FIRST_DECAY) * (gradient - first);
      second += (1 - SECOND_DECAY) * (gradient * gradient - second);
      float rate = settings[index < tail ? RATE : TAIL_RATE];
      state(WEIGHTS, index) = weight - rate * first / (sqrtf(second) * settings[SECOND_CORRECTION] + EPSILON);
      state(FIRST_MOMENT, index) = first;
      state(SECOND_MOMENT, index) = second;
    }
    state(GRADIENT, index) = 0;
  }
}
