// Each CUDA thread is a fibre. A warp runs as far as it can before the next one starts, and so does a block: the
// schedule most likely to expose a missing barrier.
#include <pmmintrin.h>
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "emulator.h"

// Saves the callee-saved registers and swaps stacks. swapcontext would make a system call.
extern "C" __attribute__((visibility("hidden"))) void switchStack(void** from, void* to);
asm(R"(
  .pushsection .text
switchStack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace emulator {

Thread* current;

namespace {

constexpr int SAVED_REGISTERS = 6, MAX_ARGUMENTS = 32, STATIC_SHARED_OFFSET = 256 << 10;
// Not a power of two, which would put every stack's top into the same cache sets.
constexpr size_t STACK_BYTES = (32 << 10) + 320;

struct Block {
  Thread threads[MAX_THREADS];
  std::map<const void*, void*> statics;
  char* shared;
  int staticBytes;
};

// All that a kernel may touch besides device memory.
struct Private {
  void* arguments[MAX_ARGUMENTS];
  alignas(16) char argumentBytes[MAX_ARGUMENTS][4096];
  Position positions[MAX_MULTIPROCESSORS][MAX_THREADS];
  alignas(16) char stacks[MAX_MULTIPROCESSORS][MAX_THREADS][STACK_BYTES];
};

Private* const local = static_cast<Private*>(mmap(nullptr, sizeof(Private), PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
Block blocks[MAX_MULTIPROCESSORS];
const Launch* launch;
int resident;
void* scheduler;
void (*pendingCollective)(Thread*);
std::string failure;

int getScheduledIndex(int index, int count) { return settings.reverse ? count - 1 - index : index; }

void resume(void** from, Thread* thread) {
  current = thread;
  ordering.thread = thread - blocks[resident].threads;
  switchStack(from, thread->stackPointer);
}

void suspend(Wait wait, int line) {
  current->wait = wait;
  current->line = line;
  if (current->next) {
    resume(&current->stackPointer, current->next);
  } else {
    switchStack(&current->stackPointer, scheduler);
  }
}

void threadMain() {
  launch->kernel->call(launch->kernel->body, local->arguments);
  if (!current->copies.empty()) abortLaunch("exit with pending asynchronous copies");
  suspend(Wait::END, 0);
}

void startBlock(long index) {
  Block& block = blocks[resident];
  block.shared = resetShared(resident);
  block.statics.clear();
  block.staticBytes = 0;
  mapShared(resident, block.shared, launch->sharedBytes);
  Index blockIndex = {static_cast<unsigned>(index % launch->grid.x), static_cast<unsigned>(index / launch->grid.x)};
  for (unsigned i = 0; i < launch->threads; i++) {
    local->positions[resident][i] = {{i, 0}, blockIndex, {launch->threads, 1}, launch->grid, block.shared};
    void** top = reinterpret_cast<void**>(local->stacks[resident][i] + STACK_BYTES) - 2;
    *top = reinterpret_cast<void*>(threadMain);
    Thread& thread = block.threads[i];
    thread.stackPointer = top - SAVED_REGISTERS;
    bool last = getScheduledIndex(i % WARP_SIZE, WARP_SIZE) == WARP_SIZE - 1;
    thread.next = last ? nullptr : &thread + (settings.reverse ? -1 : 1);
    thread.copies.clear();
    thread.committedGroups = 0;
  }
}

bool haveConverged(const Thread* threads, int count, int spacing) {
  for (int i = 1; i < count && failure.empty(); i++) {
    const Thread& other = threads[i * spacing];
    if (other.wait != threads->wait || other.line != threads->line) {
      failure = "threads diverged, and wait at lines " + std::to_string(threads->line) + " and " +
                std::to_string(other.line);
    }
  }
  return failure.empty();
}

// Runs a warp until it ends, or reaches a block or grid barrier.
void runWarp(Thread* lanes) {
  ordering.warpBarrier = 0;
  while (failure.empty()) {
    resume(&scheduler, lanes + getScheduledIndex(0, WARP_SIZE));
    if (!haveConverged(lanes, WARP_SIZE, 1) || lanes->wait != Wait::WARP_SIZE) return;
    pendingCollective(lanes);
  }
}

// Runs the resident block until it ends or reaches a grid barrier.
Wait runBlock() {
  Thread* threads = blocks[resident].threads;
  int warps = launch->threads / WARP_SIZE;
  ordering.blockStart = ++ordering.now;
  do {
    ordering.blockBarrier = ++ordering.now;
    for (int warp = 0; warp < warps; warp++) runWarp(threads + getScheduledIndex(warp, warps) * WARP_SIZE);
  } while (haveConverged(threads, warps, WARP_SIZE) && threads->wait == Wait::BLOCK);
  return threads->wait;
}

void runBlocksSequentially(long count) {
  resident = 0;
  for (long index = 0; index < count && failure.empty(); index++) {
    startBlock(settings.reverse ? count - 1 - index : index);
    if (runBlock() == Wait::GRID) failure = "a grid barrier needs a cooperative launch";
  }
}

void runBlocksCooperatively(int count) {
  for (resident = 0; resident < count; resident++) startBlock(resident);
  for (int waiting = count; waiting > 0 && failure.empty(); ordering.gridBarrier = ++ordering.now) {
    waiting = 0;
    for (int index = 0; index < count; index++) {
      resident = getScheduledIndex(index, count);
      waiting += runBlock() == Wait::GRID;
    }
    if (failure.empty() && waiting % count != 0) failure = "only some blocks reached a grid barrier";
  }
}

}  // namespace

std::string run(const Launch& newLaunch) {
  launch = &newLaunch;
  failure.clear();
  for (size_t i = 0; i < newLaunch.arguments.size(); i++) {
    const std::string& bytes = newLaunch.arguments[i];
    local->arguments[i] = memcpy(local->argumentBytes[i], bytes.data(), bytes.size());
  }
  ordering.device = newLaunch.device;
  ordering.launchStart = ordering.gridBarrier = ++ordering.now;
  unsigned floatMode = _mm_getcsr();
  _mm_setcsr(floatMode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);  // as nvcc's -ftz=true
  long count = static_cast<long>(newLaunch.grid.x) * newLaunch.grid.y;
  newLaunch.cooperative ? runBlocksCooperatively(count) : runBlocksSequentially(count);
  _mm_setcsr(floatMode);
  return failure.empty() ? failure : newLaunch.kernel->name + (": " + failure);
}

void abortLaunch(const std::string& message) {
  failure = message + " by thread " + std::to_string(ordering.thread) + " of block " +
            std::to_string(getPosition()->block.x);
  switchStack(&current->stackPointer, scheduler);
  __builtin_unreachable();
}

bool isThreadPrivate(const void* address) { return address >= local && address < local + 1; }

const Position* getPosition() { return &local->positions[resident][ordering.thread]; }

void* staticShared(const void* identity, int bytes) {
  Block& block = blocks[resident];
  void*& address = block.statics[identity];
  if (!address) {
    char* start = block.shared + STATIC_SHARED_OFFSET + 2 * block.staticBytes;
    block.staticBytes += (bytes + 15) / 16 * 16;
    if (block.staticBytes + launch->sharedBytes > DEFAULT_SHARED_BYTES) abortLaunch("too much static shared memory");
    mapShared(resident, start, bytes);
    address = start;
  }
  return address;
}

void runWarpCollective(int line, void (*collective)(Thread*)) {
  pendingCollective = collective;
  suspend(Wait::WARP_SIZE, line);
}

void syncBlock(int line) { suspend(Wait::BLOCK, line); }
void syncAllBlocks(int line) { suspend(Wait::GRID, line); }

}  // namespace emulator
