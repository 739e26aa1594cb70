// The kernels of MonotoneKernels.java. A thread takes one value, with its derivative if the matrix is dual.
#include "targets.cuh"

constexpr float MIN_DERIVATIVE = 1e-12f;

KERNEL(BLOCK_THREADS, 1, computeMagnitudes, Matrix source, Matrix out) {
  auto [row, column] = getCell(getGridThread(), out.columns);
  if (row < out.rows) out(row, column) = fabsf(source(row, column));
}

KERNEL(BLOCK_THREADS, 1, addMagnitudeGradient, Matrix source, Matrix outGradient, Matrix sourceGradient) {
  auto [row, column] = getCell(getGridThread(), source.columns);
  if (row < source.rows) sourceGradient(row, column) += (source(row, column) < 0 ? -1 : 1) * outGradient(row, column);
}

KERNEL(BLOCK_THREADS, 1, applyTanh, Matrix dual) {
  auto [row, column] = getCell(getGridThread(), dual.columns);
  if (row >= dual.rows / 2) return;
  float result = dual(row, column) = fastTanh(dual(row, column));
  dual(dual.rows / 2 + row, column) *= 1 - result * result;
}

KERNEL(BLOCK_THREADS, 1, applyTanhBackward, Matrix result, Matrix gradient) {
  auto [row, column] = getCell(getGridThread(), result.columns);
  if (row >= result.rows / 2) return;
  int derivativeRow = result.rows / 2 + row;
  float value = result(row, column), slope = 1 - value * value, byDerivative = gradient(derivativeRow, column);
  gradient(row, column) = gradient(row, column) * slope - 2 * value * result(derivativeRow, column) * byDerivative;
  gradient(derivativeRow, column) = byDerivative * slope;
}

KERNEL(BLOCK_THREADS, 1, computeHazardGradient, Matrix dual, Matrix targets) {
  long row = getGridThread();
  if (row >= targets.rows) return;
  float weight = targets(row, WAIT) == 0 ? 0 : targets(row, WEIGHT), fires = targets(row, NEXT_TYPE) >= 0;
  float &value = dual(row, 0), &derivative = dual(targets.rows + row, 0), probability = sigmoid(value);
  value = weight == 0 ? 0 : weight * (probability - fires * (1 - probability));
  derivative = weight == 0 ? 0 : -weight * fires / fmaxf(derivative, MIN_DERIVATIVE);
}
