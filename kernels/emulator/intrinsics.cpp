// Warp collectives, tensor cores and asynchronous copies, after the PTX manual.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "emulator.h"

namespace emulator {

namespace {

constexpr unsigned DROPPED_BITS = 0x1fff;

void requireWholeWarp(unsigned lanes) {
  if (lanes != ~0u) abortLaunch("warp collective with a partial lane mask");
}

float truncate(float value) {
  unsigned bits = __builtin_bit_cast(unsigned, value);
  return settings.exactTf32 ? value : __builtin_bit_cast(float, bits & ~DROPPED_BITS);
}

// With group = lane / 4 and member = lane % 4:
//   a0 (group, member)   a1 (group + 8, member)   a2 (group, member + 4)   a3 (group + 8, member + 4)
//   b0 (member, group)   b1 (member + 4, group)
//   c0 (group, 2 member)   c1 (group, 2 member + 1)   c2 and c3 the same in row group + 8
void multiplyWarp(Thread* lanes) {
  float a[16][8], b[8][8], product[16][8] = {};
  for (int lane = 0; lane < WARP_SIZE; lane++) {
    const Fragments& own = *lanes[lane].fragments;
    for (int i = 0; i < 4; i++) a[lane / 4 + i % 2 * 8][lane % 4 + i / 2 * 4] = truncate(own.a[i]);
    for (int i = 0; i < 2; i++) b[lane % 4 + i * 4][lane / 4] = truncate(own.b[i]);
  }
  int depths = settings.brokenTensorCores ? 4 : 8;
  for (int row = 0; row < 16; row++) {
    for (int depth = 0; depth < depths; depth++) {
      for (int column = 0; column < 8; column++) product[row][column] += a[row][depth] * b[depth][column];
    }
  }
  for (int lane = 0; lane < WARP_SIZE; lane++) {
    for (int i = 0; i < 4; i++) {
      lanes[lane].fragments->c[i] += product[lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2];
    }
  }
}

}  // namespace

// Of the collectives, only this one orders memory.
void syncWarp(int line) {
  runWarpCollective(line, [](Thread*) { ordering.warpBarrier = ++ordering.now; });
}

unsigned long shuffle(unsigned lanes, unsigned long bits, int distance, int line) {
  static int partner;
  requireWholeWarp(lanes);
  current->word = bits;
  partner = distance;
  runWarpCollective(line, [](Thread* all) {
    for (int lane = 0; lane < WARP_SIZE; lane++) {
      if (lane < (lane ^ partner)) std::swap(all[lane].word, all[lane ^ partner].word);
    }
  });
  return current->word;
}

unsigned ballot(unsigned lanes, bool vote, int line) {
  static unsigned votes;
  requireWholeWarp(lanes);
  current->word = vote;
  runWarpCollective(line, [](Thread* all) {
    votes = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++) votes |= all[lane].word << lane;
  });
  return votes;
}

void multiplyFragments(Fragments* fragments) {
  current->fragments = fragments;
  runWarpCollective(-1, multiplyWarp);
}

// A lane holds a (lane / 4, lane % 4), b (lane % 4, lane / 4) and c (lane / 4, 2 (lane % 4) + i).
void multiplyDoubleFragments(DoubleFragments* fragments) {
  current->word = reinterpret_cast<unsigned long>(fragments);
  runWarpCollective(-2, [](Thread* lanes) {
    auto getFragments = [&](int lane) { return reinterpret_cast<DoubleFragments*>(lanes[lane].word); };
    for (int row = 0; row < 8; row++) {
      for (int column = 0; column < 8; column++) {
        double& sum = getFragments(4 * row + column / 2)->c[column % 2];
        for (int k = 0; k < 4; k++) sum = std::fma(getFragments(4 * row + k)->a, getFragments(4 * column + k)->b, sum);
      }
    }
  });
}

// The target is poisoned at once, and filled only when its thread waits for it.
void startCopy(void* shared, const void* source, int bytes, int present) {
  if ((reinterpret_cast<uintptr_t>(shared) | reinterpret_cast<uintptr_t>(source)) % bytes != 0) {
    abortLaunch("misaligned copy");
  }
  if (present < 0 || present > bytes) abortLaunch("cp.async source size out of range");
  checkAccess(source, present, false);
  checkAccess(shared, bytes, true);
  poison(shared, bytes);
  current->copies.push_back({shared, source, bytes, present, current->committedGroups});
}

void commitCopies() { current->committedGroups++; }

void awaitCopies(int pending) {
  auto copy = current->copies.begin();
  for (; copy != current->copies.end() && copy->group < current->committedGroups - pending; ++copy) {
    checkAccess(copy->target, copy->bytes, true);
    memset(copy->target, 0, copy->bytes);
    memcpy(copy->target, copy->source, copy->present);
  }
  current->copies.erase(current->copies.begin(), copy);
}

unsigned tf32HalfUnit() { return settings.exactTf32 ? 0 : DROPPED_BITS / 2 + 1; }

}  // namespace emulator
