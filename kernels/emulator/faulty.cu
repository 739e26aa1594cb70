// Kernels with one fault each, to show that the emulator finds them.
#include "../common.cuh"

KERNEL(64, 1, readsPastTheEnd, Matrix values) { values(0, 0) = values(values.rows, 0); }

KERNEL(64, 1, readsMisaligned, Matrix values) {
  values(0, threadIdx.x) = reinterpret_cast<float2*>(&values(1, 1))->x;
}

KERNEL(64, 1, lacksABarrier, Matrix values) {
  dynamicShared<float>()[threadIdx.x] = 1;
  __syncwarp();
  values(blockIdx.x, threadIdx.x) = dynamicShared<float>()[threadIdx.x ^ WARP_SIZE];
}

KERNEL(64, 1, racesBetweenBlocks, Matrix values) { values(0, threadIdx.x) += 1; }

KERNEL(64, 1, overrunsSharedMemory, Matrix) { dynamicShared<float>()[threadIdx.x + 1] = 1; }

KERNEL(64, 1, shufflesInABranch, Matrix values) {
  if (getLane() < 5) values(blockIdx.x, threadIdx.x) = sumOverLanes(1.0f);
}

KERNEL(64, 1, cachesWhatItWrote, Matrix values) {
  values(blockIdx.x, threadIdx.x) = 1;
  __syncthreads();
  values(blockIdx.x, threadIdx.x) = __ldg(&values(blockIdx.x, threadIdx.x)) + 1;
}
