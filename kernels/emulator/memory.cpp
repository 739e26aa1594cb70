// Device and shared memory, and the check of every access.
//
// The kernels are compiled with g++'s thread and alignment sanitisers, but linked with the hooks below in place of
// their runtimes. Each word has a shadow that records its last write and read.
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "emulator.h"

extern "C" char __ehdr_start, _end;  // this library, which holds the kernels' constants

namespace emulator {

Ordering ordering;

namespace {

constexpr size_t REGION_BYTES = 64ul << 30, PAGE_BYTES = 4096, BLOCK_SHARED_BYTES = 512 << 10;
constexpr int SHARED_REGION = DEVICE_COUNT;
constexpr int THREAD_BITS = 10;

// Stamps. A `written` of zero means that the word is not allocated.
struct Shadow {
  uint64_t written, read;
};

void* reserve(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) abort();
  return start;
}

char* const arena = static_cast<char*>(reserve((DEVICE_COUNT + 1) * REGION_BYTES));
Shadow* const shadows = static_cast<Shadow*>(reserve((DEVICE_COUNT + 1) * REGION_BYTES / 4 * sizeof(Shadow)));

// Addresses are not used again while any allocation lives, so that stale pointers are caught.
struct Heap {
  std::map<char*, size_t> live;
  size_t next = PAGE_BYTES, bytes = 0;
} heaps[DEVICE_COUNT];

std::vector<std::pair<char*, size_t>> mappedRanges[MAX_MULTIPROCESSORS];

size_t getOffset(const void* address) { return static_cast<const char*>(address) - arena; }
Shadow* getShadow(const void* address) { return shadows + getOffset(address) / 4; }
size_t roundUpToPages(size_t bytes) { return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES; }

void mapRange(char* address, size_t bytes) {
  poison(address, bytes);
  std::fill_n(getShadow(address), (bytes + 3) / 4, Shadow{1, 0});
}

inline bool happenedBefore(uint64_t stamp) {
  uint64_t time = stamp >> THREAD_BITS;
  unsigned thread = stamp % (1 << THREAD_BITS);
  if (time < ordering.blockStart) return time < ordering.gridBarrier;
  return time < ordering.blockBarrier || thread == ordering.thread ||
         (thread / WARP_SIZE == ordering.thread / WARP_SIZE && time < ordering.warpBarrier);
}

[[noreturn]] __attribute__((cold)) void reportBadAccess(const char* message, const void* address, bool write) {
  abortLaunch(std::string(message) + (write ? " write" : " read") +
        (getOffset(address) / REGION_BYTES == SHARED_REGION ? " of shared memory" : " of global memory"));
}

inline void check(const void* address, size_t bytes, bool write) {
  size_t region = getOffset(address) / REGION_BYTES;
  if (region != SHARED_REGION && region != static_cast<size_t>(ordering.device)) {
    if (isThreadPrivate(address) || (address >= &__ehdr_start && address < &_end)) return;
    reportBadAccess("out-of-bounds", address, write);
  }
  uint64_t stamp = ordering.now << THREAD_BITS | ordering.thread;
  for (Shadow *word = getShadow(address), *end = word + (bytes + 3) / 4; word < end; word++) {
    if (word->written == 0) reportBadAccess("out-of-bounds", address, write);
    if (!happenedBefore(word->written)) reportBadAccess("racing", address, write);
    // Of two unordered readers the earlier is kept, since the later may go on to write.
    bool afterReader = happenedBefore(word->read);
    if (write) {
      if (!afterReader) reportBadAccess("racing", address, write);
      word->written = stamp;
    } else if (afterReader) {
      word->read = stamp;
    }
  }
}

}  // namespace

void poison(void* address, size_t bytes) {
  std::fill_n(static_cast<uint32_t*>(address), (bytes + 3) / 4, 0x7fffffff);
}

void* allocate(int device, size_t bytes) {
  Heap& heap = heaps[device];
  if (heap.bytes + bytes > static_cast<size_t>(settings.memoryLimit) || heap.next + bytes > REGION_BYTES - PAGE_BYTES) {
    return nullptr;
  }
  char* address = arena + device * REGION_BYTES + heap.next;
  heap.next += roundUpToPages(bytes) + PAGE_BYTES;
  heap.bytes += heap.live[address] = bytes;
  if (!settings.dryRun) mapRange(address, bytes);
  return address;
}

bool release(void* address) {
  if (getOffset(address) / REGION_BYTES >= DEVICE_COUNT) return false;
  Heap& heap = heaps[getOffset(address) / REGION_BYTES];
  auto found = heap.live.find(static_cast<char*>(address));
  if (found == heap.live.end()) return false;
  madvise(address, roundUpToPages(found->second), MADV_DONTNEED);
  madvise(getShadow(address), roundUpToPages(found->second) / 4 * sizeof(Shadow), MADV_DONTNEED);
  heap.bytes -= found->second;
  heap.live.erase(found);
  if (heap.live.empty()) heap.next = PAGE_BYTES;
  return true;
}

size_t allocatedBytes(int device) { return heaps[device].bytes; }

bool isAllocated(int device, const void* address, size_t bytes) {
  auto& live = heaps[device].live;
  char* start = const_cast<char*>(static_cast<const char*>(address));
  auto after = live.upper_bound(start);
  return after != live.begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second;
}

char* resetShared(int residentBlock) {
  for (auto [address, bytes] : mappedRanges[residentBlock]) {
    std::fill_n(getShadow(address), (bytes + 3) / 4, Shadow{0, 0});
  }
  mappedRanges[residentBlock].clear();
  return arena + SHARED_REGION * REGION_BYTES + residentBlock * BLOCK_SHARED_BYTES + PAGE_BYTES;
}

void mapShared(int residentBlock, char* address, size_t bytes) {
  mappedRanges[residentBlock].emplace_back(address, bytes);
  mapRange(address, bytes);
}

void checkAccess(const void* address, size_t bytes, bool write) { check(address, bytes, write); }

void checkAllocated(const void* address, int bytes) {
  if (!isAllocated(ordering.device, address, bytes)) reportBadAccess("out-of-bounds", address, false);
}

void checkConstant(const void* address, int) {
  if (getOffset(address) / REGION_BYTES >= DEVICE_COUNT) reportBadAccess("read-only", address, false);
  if (getShadow(address)->written >> THREAD_BITS >= ordering.launchStart) reportBadAccess("stale", address, false);
}

}  // namespace emulator

#define HOOKS(bytes)                                                                                \
  void __tsan_read##bytes(void* address) { emulator::check(address, bytes, false); }                \
  void __tsan_write##bytes(void* address) { emulator::check(address, bytes, true); }

#pragma GCC visibility push(hidden)
extern "C" {
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
void __tsan_read_range(void* address, size_t bytes) { emulator::check(address, bytes, false); }
void __tsan_write_range(void* address, size_t bytes) { emulator::check(address, bytes, true); }
void __tsan_init() {}
void __ubsan_handle_type_mismatch_v1(void*, void*) { emulator::abortLaunch("misaligned access"); }
}
#pragma GCC visibility pop
