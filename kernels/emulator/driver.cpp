// The driver's functions for devices, modules, launches and memory. A call of one that the emulator
// lacks ends the process.
#include <cstring>
#include <map>
#include <utility>

#include "streams.h"

namespace emulator {

Settings settings;

namespace {

struct dim3 {
  unsigned x, y, z;
};

struct Function {
  const Kernel* kernel;
  int device;
  long sharedLimit = DEFAULT_SHARED_BYTES;
};

struct Module {
  int device;
  std::deque<Function> functions;
};

std::deque<Kernel>& kernels() {
  static std::deque<Kernel> all;
  return all;
}

Context contexts[DEVICE_COUNT] = {{0}, {1}};
std::map<const char*, size_t> pinned;
long launches;

void requireAllocated(int device, const void* address, size_t bytes) {
  require(isAllocated(device, address, bytes), INVALID_VALUE, "a copy is outside an allocation");
}

int launch(Function* function, dim3 grid, dim3 block, unsigned sharedBytes, Stream* stream, void** arguments,
           bool cooperative) {
  return call([&] {
    const Kernel* kernel = function->kernel;
    require(function->device == getCurrentDevice(), INVALID_CONTEXT, "the kernel is of another context");
    require(grid.x > 0 && grid.x < 1u << 31 && grid.y > 0 && grid.y < 1u << 16 && grid.z == 1,
            INVALID_VALUE, "the grid is out of range");
    require(block.x > 0 && block.x % WARP_SIZE == 0 && block.y == 1 && block.z == 1 &&
                block.x <= static_cast<unsigned>(std::min(kernel->maxThreads, MAX_THREADS)),
            INVALID_VALUE, "the block is out of range");
    require(sharedBytes <= function->sharedLimit, INVALID_VALUE, "too much shared memory");
    require(!cooperative || grid.x * grid.y <= settings.multiprocessors, COOPERATIVE_LAUNCH_TOO_LARGE,
            "the blocks cannot all be resident");
    Launch work = {kernel, function->device, {grid.x, grid.y}, block.x, sharedBytes, cooperative, {}};
    for (int i = 0; kernel->argumentSizes[i] > 0; i++) {
      work.arguments.emplace_back(static_cast<char*>(arguments[i]), kernel->argumentSizes[i]);
    }
    stream->submit([work] {
      launches++;
      std::string failure = settings.dryRun ? "" : run(work);
      if (!failure.empty()) throw DriverError{LAUNCH_FAILED, failure};
    });
  });
}

}  // namespace

void addKernel(Kernel kernel) { kernels().push_back(kernel); }

}  // namespace emulator

using namespace emulator;

#pragma GCC visibility push(default)
extern "C" {

// For tests: changes a setting and returns its old value.
long emulatorSet(const char* name, long value) {
  static const std::map<std::string, long*> all = {
      {"reverse", &settings.reverse},         {"exactTf32", &settings.exactTf32},
      {"sharedLimit", &settings.sharedLimit}, {"multiprocessors", &settings.multiprocessors},
      {"memoryLimit", &settings.memoryLimit}, {"brokenTensorCores", &settings.brokenTensorCores},
      {"launches", &launches},                {"graphLaunches", &graphLaunches},
      {"graphDepth", &graphDepth},            {"dryRun", &settings.dryRun},
      {"oldDevices", &settings.oldDevices},   {"lostPeerCopies", &settings.lostPeerCopies},
      {"refusals", &errorCount},                {"failAllocation", &settings.failAllocation},
      {"driverVersion", &settings.driverVersion}};
  std::lock_guard guard(driverLock);
  return std::exchange(*all.at(name), value);
}

// For the emulated cuBLAS.
int emulatorRequireDevice(int* device) {
  return call([&] {
    if (*device < 0) *device = getCurrentDevice();
    require(*device == getCurrentDevice(), INVALID_CONTEXT, "the handle is of another context");
  });
}
int emulatorSubmit(Stream* stream, const Work& work) { return call([&] { stream->submit(work); }); }

int cuInit(unsigned) { return SUCCESS; }
int cuGetErrorString(int, const char** text) { return call([&] { *text = lastErrorMessage.c_str(); }); }
int cuDriverGetVersion(int* version) { return call([&] { *version = settings.driverVersion; }); }
int cuDeviceGetCount(int* count) { return call([&] { *count = DEVICE_COUNT; }); }
int cuDeviceGetName(char* name, int size, int) { return call([&] { strncpy(name, "Emulated GPU", size); }); }
int cuDeviceTotalMem_v2(size_t* bytes, int) { return call([&] { *bytes = settings.memoryLimit; }); }

int cuDeviceGet(int* device, int ordinal) {
  return call([&] {
    require(ordinal >= 0 && ordinal < DEVICE_COUNT, INVALID_DEVICE, "no such device");
    *device = ordinal;
  });
}

// The UUIDs differ in their fourth byte.
int cuDeviceGetUuid_v2(unsigned char* bytes, int device) {
  return call([&] {
    memset(bytes, 0xab, 16);
    bytes[3] = device;
  });
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum { MULTIPROCESSORS = 16, MAJOR = 75, MINOR = 76, COOPERATIVE = 95, SHARED_OPT_IN = 97 };
  std::map<int, long> values = {{MULTIPROCESSORS, settings.multiprocessors},
                                {MAJOR, device < settings.oldDevices ? 7 : 9}, {MINOR, 0},
                                {COOPERATIVE, 1}, {SHARED_OPT_IN, settings.sharedLimit}};
  return call([&] {
    require(values.count(attribute), INVALID_VALUE, "the attribute is not emulated");
    *value = values[attribute];
  });
}

int cuDevicePrimaryCtxRetain(Context** context, int device) {
  return call([&] { (*context = contexts + device)->retainCount++; });
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return call([&] {
    require(contexts[device].retainCount > 0, INVALID_CONTEXT, "the context is not retained");
    contexts[device].retainCount--;
  });
}

int cuCtxSetCurrent(Context* context) { return call([&] { currentContext = context; }); }

int cuModuleLoadData(Module** module, const void*) {
  return call([&] {
    requireNoCapture();
    *module = new Module{getCurrentDevice(), {}};
  });
}

int cuModuleUnload(Module* module) {
  return call([&] {
    require(module->device == getCurrentDevice(), INVALID_CONTEXT, "the module is of another context");
    delete module;
  });
}

int cuModuleGetFunction(Function** function, Module* module, const char* name) {
  return call([&] {
    for (const Kernel& kernel : kernels()) {
      if (strcmp(kernel.name, name) != 0) continue;
      // The image is not read, so a module is taken to be the file of its first kernel.
      require(module->functions.empty() || strcmp(module->functions[0].kernel->file, kernel.file) == 0,
              NOT_FOUND, "the kernel is in another module");
      *function = &module->functions.emplace_back(Function{&kernel, module->device});
      return;
    }
    throw DriverError{NOT_FOUND, std::string("there is no kernel ") + name};
  });
}

int cuFuncSetAttribute(Function* function, int attribute, int value) {
  constexpr int MAX_DYNAMIC_SHARED = 8;
  return call([&] {
    require(attribute == MAX_DYNAMIC_SHARED && value <= settings.sharedLimit, INVALID_VALUE,
            "too much shared memory");
    function->sharedLimit = value;
  });
}

// Registers are not modelled, so the block count of the kernel's launch bounds is used as the register limit.
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blockCount, Function* function, int threads, size_t sharedBytes) {
  constexpr long RESERVED_BYTES = 1024;
  return call([&] {
    require(static_cast<long>(sharedBytes) <= function->sharedLimit, INVALID_VALUE, "too much shared memory");
    long byRegisters = function->kernel->residentBlocks * function->kernel->maxThreads / threads;
    *blockCount = std::min<long>(byRegisters, (settings.sharedLimit + RESERVED_BYTES) / (sharedBytes + RESERVED_BYTES));
  });
}

int cuLaunchKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                   unsigned blockY, unsigned blockZ, unsigned shared, Stream* stream, void** arguments, void**) {
  return launch(function, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream, arguments, false);
}

int cuLaunchCooperativeKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                              unsigned blockY, unsigned blockZ, unsigned shared, Stream* stream, void** arguments) {
  return launch(function, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream, arguments, true);
}

int cuMemGetInfo_v2(size_t* free, size_t* total) {
  return call([&] {
    *total = settings.memoryLimit;
    *free = *total - std::min(*total, allocatedBytes(getCurrentDevice()));
  });
}

int cuMemAlloc_v2(void** address, size_t bytes) {
  return call([&] {
    requireNoCapture();
    require(bytes > 0, INVALID_VALUE, "an empty allocation");
    require(settings.failAllocation == 0 || --settings.failAllocation > 0, OUT_OF_MEMORY, "out of memory");
    require(*address = allocate(getCurrentDevice(), bytes), OUT_OF_MEMORY, "out of memory");
  });
}

// The manual does not promise that it waits for kernels, so this one does not.
int cuMemFree_v2(void* address) {
  return call([&] {
    requireNoCapture();
    require(isAllocated(getCurrentDevice(), address, 1) && release(address), INVALID_VALUE, "not an allocation");
  });
}

int cuMemAllocHost_v2(char** address, size_t bytes) {
  return call([&] {
    getCurrentDevice();
    requireNoCapture();
    pinned[*address = new char[bytes]] = bytes;
  });
}

int cuMemFreeHost(char* address) {
  return call([&] {
    getCurrentDevice();
    requireNoCapture();
    require(pinned.erase(address), INVALID_VALUE, "not pinned memory");
    delete[] address;
  });
}

int cuMemcpyHtoDAsync_v2(void* target, const char* source, size_t bytes, Stream* stream) {
  return call([&] {
    stream->submit([=] {
      require(pinned.count(source) && bytes <= pinned[source], INVALID_VALUE, "not pinned memory");
      requireAllocated(stream->device, target, bytes);
      memcpy(target, source, bytes);
    });
  });
}

// Like the real one, it does not wait for non-blocking streams.
int cuMemcpyDtoH_v2(void* target, const void* source, size_t bytes) {
  return call([&] {
    requireNoCapture();
    requireAllocated(getCurrentDevice(), source, bytes);
    memcpy(target, source, bytes);
  });
}

// Peer access is never enabled, so a kernel that reads another device's memory faults. A copy waits
// for its own stream only, so a source that is not finished gives stale values.
int cuMemcpyPeerAsync(void* target, Context* to, const void* source, Context* from, size_t bytes, Stream* stream) {
  return call([&] {
    requireNoCapture();
    stream->submit([=] {
      requireAllocated(to->device, target, bytes);
      requireAllocated(from->device, source, bytes);
      if (!settings.lostPeerCopies) memcpy(target, source, bytes);
    });
  });
}
}
#pragma GCC visibility pop
