// CUDA's keywords and intrinsics for g++, and the counterparts of hardware.cuh.
#pragma once

#include <math.h>

#include <utility>

#include "intrinsics.h"

#define DEVICE inline
#define KERNEL(threads, blocks, name, ...)                                                   \
  static void name(__VA_ARGS__);                                                             \
  static const emulator::Registration name##Registration(__FILE__, #name, threads, blocks, name); \
  static void name(__VA_ARGS__)

#define threadIdx (emulator::getPosition()->thread)
#define blockIdx (emulator::getPosition()->block)
#define blockDim (emulator::getPosition()->blockSize)
#define gridDim (emulator::getPosition()->gridSize)

namespace emulator {

struct Registration {
  template <class... Arguments>
  Registration(const char* file, const char* name, int threads, int blocks, void (*body)(Arguments...)) {
    static const int sizes[] = {sizeof(Arguments)..., 0};
    auto call = [](void (*erased)(), void** arguments) {
      unpack(reinterpret_cast<void (*)(Arguments...)>(erased), arguments,
             std::index_sequence_for<Arguments...>());
    };
    addKernel({file, name, threads, blocks, sizes, reinterpret_cast<void (*)()>(body), call});
  }

  template <class... Arguments, size_t... INDEX>
  static void unpack(void (*body)(Arguments...), void** arguments, std::index_sequence<INDEX...>) {
    body(*static_cast<Arguments*>(arguments[INDEX])...);
  }
};

}  // namespace emulator

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

struct alignas(8) int2 {
  int x, y;
};

inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __clz(unsigned bits) { return bits ? __builtin_clz(bits) : 32; }
// Each has the maximum error in ulps that CUDA's manual allows, so that no test depends on exact values.
#define __fdividef(a, b) emulator::perturb((a) / (b), 2)
#define __expf(x) emulator::perturb(exp2f(1.442695041f * (x)), 2)
#define expf(x) emulator::perturb(expf(x), 2)
#define logf(x) emulator::perturb(logf(x), 1)
#define tanhf(x) emulator::perturb(tanhf(x), 2)
#define rsqrtf(x) emulator::perturb(1 / sqrtf(x), 2)
#define sinpif(x) static_cast<float>(sin(M_PI * (x)))
#define cospif(x) static_cast<float>(cos(M_PI * (x)))
inline float __saturatef(float value) { return fminf(fmaxf(value, 0), 1); }
inline int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }

#define TF32_HALF_UNIT emulator::tf32HalfUnit()

template <class T>
T __ldg(const T* address) {
  emulator::checkConstant(address, sizeof(T));
  return *address;
}

// `line` identifies threads that wait at different barriers, which would hang a real device.
inline void __syncthreads(int line = __builtin_LINE()) { emulator::syncBlock(line); }
inline void __syncwarp(int line = __builtin_LINE()) { emulator::syncWarp(line); }
inline void syncGrid(int line = __builtin_LINE()) { emulator::syncAllBlocks(line); }

template <class T>
T __shfl_xor_sync(unsigned lanes, T value, int distance, int line = __builtin_LINE()) {
  union {
    unsigned long bits;
    T value;
  } word = {0};
  word.value = value;
  word.bits = emulator::shuffle(lanes, word.bits, distance, line);
  return word.value;
}

inline unsigned __ballot_sync(unsigned lanes, bool vote, int line = __builtin_LINE()) {
  return emulator::ballot(lanes, vote, line);
}

inline bool __any_sync(unsigned lanes, bool vote, int line = __builtin_LINE()) {
  return emulator::ballot(lanes, vote, line) != 0;
}

template <class T>
T* dynamicShared() {
  return static_cast<T*>(emulator::getPosition()->dynamicShared);
}

template <class T>
T& staticShared() {
  static char identity;
  return *static_cast<T*>(emulator::staticShared(&identity, sizeof(T)));
}

template <class T>
T pinToRegister(T value, int line = __builtin_LINE()) {
  return __shfl_xor_sync(~0u, value, 0, line);
}

inline float* pinSharedAddress(float* address, int line = __builtin_LINE()) { return pinToRegister(address, line); }

inline char* pinGlobalAddress(void* address, int line = __builtin_LINE()) {
  return static_cast<char*>(pinToRegister(address, line));
}

inline void mma(float& c0, float& c1, float& c2, float& c3, float a0, float a1, float a2, float a3,
                float b0, float b1) {
  emulator::Fragments fragments = {{a0, a1, a2, a3}, {b0, b1}, {c0, c1, c2, c3}};
  emulator::multiplyFragments(&fragments);
  c0 = fragments.c[0], c1 = fragments.c[1], c2 = fragments.c[2], c3 = fragments.c[3];
}

inline void multiplyDoubleFragments(double& c0, double& c1, double a, double b) {
  emulator::DoubleFragments fragments = {a, b, {c0, c1}};
  emulator::multiplyDoubleFragments(&fragments);
  c0 = fragments.c[0], c1 = fragments.c[1];
}

template <int BYTES>
void startCopy(void* shared, const void* source, int present) {
  emulator::startCopy(shared, source, BYTES, present);
}

inline void commitCopies() { emulator::commitCopies(); }

template <int PENDING>
void awaitCopies() {
  emulator::awaitCopies(PENDING);
}

inline void prefetchToL2(const void* address) { emulator::checkAllocated(address, 1); }
