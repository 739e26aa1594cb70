// Row-wise losses, as LossKernels.java defines them.
#include "targets.cuh"

namespace {

constexpr float EXPONENT_BOUND = 30;
constexpr double TAYLOR_THRESHOLD = 1e-4;


}  // namespace

// A warp per row.
KERNEL(BLOCK_THREADS, 1, category, Matrix outputs, Matrix targets) {
  long row = getGridThread() / WARP_SIZE;
  if (row >= outputs.rows) return;
  int nextType = static_cast<int>(targets(row, NEXT_TYPE));
  float weight = nextType < 0 ? 0 : targets(row, WEIGHT), maxExponent = -INFINITY, sum = 0;
  for (int type = getLane(); type < outputs.columns; type += WARP_SIZE)
    maxExponent = fmaxf(maxExponent, outputs(row, type));
  maxExponent = maxOverLanes(maxExponent, WARP_SIZE);
  for (int type = getLane(); type < outputs.columns; type += WARP_SIZE) sum += __expf(outputs(row, type) - maxExponent);
  sum = sumOverLanes(sum);
  for (int type = getLane(); type < outputs.columns; type += WARP_SIZE) {
    float probability = __expf(outputs(row, type) - maxExponent) / sum;
    outputs(row, type) = weight == 0 ? 0 : weight * (probability - (type == nextType));
  }
}

// A thread per row.
KERNEL(BLOCK_THREADS, 1, square, Matrix outputs, Matrix targets) {
  long row = getGridThread();
  if (row >= outputs.rows) return;
  float weight = targets(row, NEXT_TYPE) < 0 ? 0 : targets(row, WEIGHT);
  outputs(row, 0) = weight == 0 ? 0 : 2 * weight * (outputs(row, 0) - targets(row, WAIT));
}

// A thread per row. Doubles, because the differences cancel where the slope is small.
KERNEL(BLOCK_THREADS, 1, gompertz, Matrix outputs, Matrix targets) {
  long row = getGridThread();
  if (row >= outputs.rows) return;
  double weight = targets(row, WEIGHT), wait = targets(row, WAIT), fires = targets(row, NEXT_TYPE) >= 0;
  bool hasSlope = outputs.columns > 1;
  double rate = exp(static_cast<double>(fminf(outputs(row, 0), EXPONENT_BOUND)));
  double exponent = hasSlope ? fmin(outputs(row, 1) * wait, static_cast<double>(EXPONENT_BOUND)) : 0;
  bool usesTaylor = fabs(exponent) < TAYLOR_THRESHOLD;
  double mean = usesTaylor ? 1 + exponent / 2 : expm1(exponent) / exponent;
  double meanDerivative = usesTaylor ? 0.5 + exponent / 3 : (exp(exponent) - mean) / exponent;
  outputs(row, 0) = weight == 0 ? 0 : weight * (rate * wait * mean - fires);
  if (hasSlope) outputs(row, 1) = weight == 0 ? 0 : weight * wait * (rate * wait * meanDerivative - fires);
}
