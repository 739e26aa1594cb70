// What only nvcc can compile. Each definition has a counterpart in emulator/device.h.
#pragma once

// Declares a kernel with its maximum threads per block and its minimum resident blocks per SM.
#define KERNEL(threads, blocks, name, ...) \
  extern "C" __global__ void __launch_bounds__(threads, blocks) name(__VA_ARGS__)

#define DEVICE __device__ __forceinline__

// The block's shared memory, whose size the launch gives.
template <class T>
DEVICE T* dynamicShared() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
}

// The block's one shared value of this type.
template <class T>
DEVICE T& staticShared() {
  __shared__ T value;
  return value;
}

// Returns its argument, which the compiler can then only keep in a register. It would otherwise derive it from
// threadIdx again in each iteration of a long loop. The whole warp calls this.
template <class T>
DEVICE T pinToRegister(T value) {
  return __shfl_xor_sync(0xffffffffu, value, 0);
}

DEVICE float* pinSharedAddress(float* address) {
  return static_cast<float*>(
      __cvta_shared_to_generic(pinToRegister(static_cast<unsigned>(__cvta_generic_to_shared(address)))));
}

DEVICE char* pinGlobalAddress(void* address) {
  return static_cast<char*>(__cvta_global_to_generic(pinToRegister(__cvta_generic_to_global(address))));
}

// Half an ulp of a TF32 number, in the bits of a float.
constexpr unsigned TF32_HALF_UNIT = 0x1000;

// A warp's c[16 x 8] += a[16 x 8] * b[8 x 8], in the fragments of the PTX manual.
DEVICE void mma(float& c0, float& c1, float& c2, float& c3, float a0, float a1, float a2, float a3,
                float b0, float b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
      : "r"(__float_as_uint(a0)), "r"(__float_as_uint(a1)), "r"(__float_as_uint(a2)),
        "r"(__float_as_uint(a3)), "r"(__float_as_uint(b0)), "r"(__float_as_uint(b1)));
}

// A warp's c[8 x 8] += a[8 x 4] * b[4 x 8] in double precision, in the fragments of the PTX manual.
DEVICE void multiplyDoubleFragments(double& c0, double& c1, double a, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c0), "+d"(c1)
               : "d"(a), "d"(b));
}

// Starts to fill BYTES (4 or 16) of shared memory: `present` from `source`, and the rest with zeros.
template <int BYTES>
DEVICE void startCopy(void* shared, const void* source, int present) {
  unsigned target = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  size_t global = __cvta_generic_to_global(source);
  if (BYTES == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :: "r"(target), "l"(global), "r"(present) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;"
                 :: "r"(target), "l"(global), "r"(present) : "memory");
  }
}

DEVICE void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits for all of this thread's committed groups of copies but the latest PENDING.
template <int PENDING>
DEVICE void awaitCopies() {
  asm volatile("cp.async.wait_group %0;" :: "n"(PENDING) : "memory");
}

DEVICE void prefetchToL2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" :: "l"(__cvta_generic_to_global(address)));
}

// Its header takes seconds to compile, so it is opt-in.
#ifdef USES_GRID_BARRIER
#include <cooperative_groups.h>
DEVICE void syncGrid() { cooperative_groups::this_grid().sync(); }
#endif
