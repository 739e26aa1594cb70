// The emulator functions that kernels call.
#pragma once

namespace emulator {

struct Index {
  unsigned x, y;
};

struct Position {
  Index thread, block, blockSize, gridSize;
  void* dynamicShared;
};

struct Kernel {
  const char *file, *name;
  int maxThreads, residentBlocks;
  const int* argumentSizes;  // ends with 0
  void (*body)();
  void (*call)(void (*body)(), void** arguments);
};

// One lane's fragments of mma.m16n8k8.
struct Fragments {
  float a[4], b[2], c[4];
};

// One lane's fragments of mma.m8n8k4 in double precision.
struct DoubleFragments {
  double a, b, c[2];
};

void addKernel(Kernel kernel);

// It never changes as seen from one thread.
__attribute__((const)) const Position* getPosition();
void* staticShared(const void* identity, int bytes);

void syncWarp(int line);
void syncBlock(int line);
void syncAllBlocks(int line);
unsigned long shuffle(unsigned lanes, unsigned long bits, int distance, int line);
unsigned ballot(unsigned lanes, bool vote, int line);
void multiplyFragments(Fragments* fragments);
void multiplyDoubleFragments(DoubleFragments* fragments);

void startCopy(void* shared, const void* source, int bytes, int present);
void commitCopies();
void awaitCopies(int pending);

void checkAllocated(const void* address, int bytes);
// The read-only cache does not see what the same launch has written.
void checkConstant(const void* address, int bytes);

__attribute__((const)) unsigned tf32HalfUnit();

// Perturbs a value deterministically by up to `ulps` ulps. Powers of two, zero and infinity are exact on a device too.
inline float perturb(float value, unsigned ulps) {
  unsigned bits = __builtin_bit_cast(unsigned, value);
  if ((bits & 0x7fffff) == 0 || value != value) return value;
  return __builtin_bit_cast(float, bits + (bits * 2654435761u >> 16) % (2 * ulps + 1) - ulps);
}

}  // namespace emulator
