// An emulation of libcublas.so.13: the one GEMM that the backend calls, in column-major order.
#include <algorithm>
#include <functional>

extern "C" int emulatorSubmit(void* stream, const std::function<void()>& work);
extern "C" int emulatorRequireDevice(int* device);
extern "C" int cuMemAlloc_v2(void** address, size_t bytes);
extern "C" int cuMemFree_v2(void* address);

namespace {

constexpr int SUCCESS = 0, ALLOC_FAILED = 3, INVALID_VALUE = 7, EXECUTION_FAILED = 13;
constexpr int REAL_32F = 0, REAL_64F = 1;
constexpr int COMPUTE_32F_PEDANTIC = 69, COMPUTE_64F = 70, COMPUTE_32F_FAST_TF32 = 77;

struct Handle {
  void *stream, *workspace;
  int device = -1;  // the one that was current at its creation
};

}  // namespace

extern "C" {

// The real one allocates device memory, so the setting failAllocation can make this one fail.
int cublasCreate_v2(Handle** handle) {
  void* memory;
  if (cuMemAlloc_v2(&memory, 1) != 0) return ALLOC_FAILED;
  cuMemFree_v2(memory);
  *handle = new Handle();
  return emulatorRequireDevice(&(*handle)->device) == 0 ? SUCCESS : INVALID_VALUE;
}

int cublasDestroy_v2(Handle* handle) {
  if (emulatorRequireDevice(&handle->device) != 0) return INVALID_VALUE;
  delete handle;
  return SUCCESS;
}

// As in the real one, this resets the workspace.
int cublasSetStream_v2(Handle* handle, void* stream) {
  *handle = {stream, nullptr, handle->device};
  return SUCCESS;
}

int cublasSetWorkspace_v2(Handle* handle, void* workspace, size_t) {
  handle->workspace = workspace;
  return SUCCESS;
}

int cublasGemmEx(Handle* handle, int transposeA, int transposeB, int rows, int columns, int depth,
                 const void* alpha, const void* a, int typeA, int strideA, const void* b, int typeB,
                 int strideB, const void* beta, void* c, int typeC, int strideC, int compute, int) {
  bool single = typeA == REAL_32F && (compute == COMPUTE_32F_PEDANTIC || compute == COMPUTE_32F_FAST_TF32);
  bool known = typeB == typeA && typeC == typeA && (single || (typeA == REAL_64F && compute == COMPUTE_64F));
  if (!known || !handle->workspace || emulatorRequireDevice(&handle->device) != 0 ||
      strideA < std::max(1, transposeA ? depth : rows) ||
      strideB < std::max(1, transposeB ? columns : depth) || strideC < std::max(1, rows)) {
    return INVALID_VALUE;
  }
  auto product = [=](auto zero) -> std::function<void()> {
    using Real = decltype(zero);
    auto values = [](const void* address) { return static_cast<const Real*>(address); };
    return [=, scale = *values(alpha), keep = *values(beta)] {
      for (long column = 0; column < columns; column++) {
        for (long row = 0; row < rows; row++) {
          Real sum = 0, &out = static_cast<Real*>(c)[column * strideC + row];
          for (long i = 0; i < depth; i++) {
            sum += values(a)[transposeA ? row * strideA + i : i * strideA + row] *
                   values(b)[transposeB ? i * strideB + column : column * strideB + i];
          }
          out = scale * sum + (keep == 0 ? 0 : keep * out);
        }
      }
    };
  };
  return emulatorSubmit(handle->stream, single ? product(0.0f) : product(0.0)) == 0 ? SUCCESS : EXECUTION_FAILED;
}
}
