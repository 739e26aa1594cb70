// An emulation of libcuda.so.1 that runs the unchanged kernels on the CPU, and checks them as it goes.
//
//   driver.cpp      the driver's functions for devices, launches and memory
//   streams.cpp     and for streams, events and graphs
//   threads.cpp     a fibre per CUDA thread, and the barriers
//   intrinsics.cpp  warp collectives, tensor cores, asynchronous copies
//   memory.cpp      device memory, with checks of bounds, alignment and races
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "intrinsics.h"

namespace emulator {

constexpr int WARP_SIZE = 32, DEVICE_COUNT = 2, MAX_MULTIPROCESSORS = 132, MAX_THREADS = 1024;
constexpr int DEFAULT_SHARED_BYTES = 48 << 10;

// Tests change these through emulatorSet.
struct Settings {
  long reverse = 0;        // run blocks, warps and lanes last to first
  long exactTf32 = 0;      // tensor cores keep all bits, so that their kernels meet tight tolerances
  long brokenTensorCores = 0;
  long lostPeerCopies = 0; // copies between devices succeed, but move nothing
  long oldDevices = 0;     // the number of leading devices with compute capability 7
  long failAllocation = 0; // counts allocations down, and fails the one that reaches zero
  long dryRun = 0;         // check launches but skip their threads, for sizes too large to run
  long driverVersion = 13000;
  long multiprocessors = 4;
  long sharedLimit = 227 << 10;
  long memoryLimit = 2L << 30;
};
extern Settings settings;

struct Launch {
  const Kernel* kernel;
  int device;
  Index grid;
  unsigned threads, sharedBytes;
  bool cooperative;
  std::vector<std::string> arguments;
};

// Runs every thread to its end. Returns an error message, or an empty string.
std::string run(const Launch& launch);

struct Copy {
  void* target;
  const void* source;
  int bytes, present, group;
};

enum class Wait { NOTHING, WARP_SIZE, BLOCK, GRID, END };

struct Thread {
  void* stackPointer;
  Wait wait;
  int line;
  Thread* next;  // in its warp, or null for the last
  unsigned long word;
  Fragments* fragments;
  std::vector<Copy> copies;
  int committedGroups;
};

extern Thread* current;

// Waits for the whole warp. Then `collective` runs once, on its 32 threads.
void runWarpCollective(int line, void (*collective)(Thread* lanes));
// Aborts the launch with this error.
[[noreturn]] void abortLaunch(const std::string& message);
bool isThreadPrivate(const void* address);

// The happens-before order of accesses. Logical time advances at each barrier, and an access is stamped with the time
// and its thread. Two accesses race unless a barrier that covers both threads lies between them.
struct Ordering {
  uint64_t now = 1, launchStart, gridBarrier, blockStart, blockBarrier, warpBarrier;
  unsigned thread;
  int device;
};
extern Ordering ordering;

// Fills memory with a pattern that is NaN as a float or a double, and out of range as an index.
void poison(void* address, size_t bytes);
void* allocate(int device, size_t bytes);
bool release(void* address);
size_t allocatedBytes(int device);
bool isAllocated(int device, const void* address, size_t bytes);
// Shared memory for one of the resident blocks: inaccessible until mapShared maps and poisons a range.
char* resetShared(int residentBlock);
void mapShared(int residentBlock, char* address, size_t bytes);
void checkAccess(const void* address, size_t bytes, bool write);

}  // namespace emulator
