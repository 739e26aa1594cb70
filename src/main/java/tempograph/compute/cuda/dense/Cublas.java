package tempograph.compute.cuda.dense;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_32F_FAST_TF32;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_32F_PEDANTIC;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_64F;
import static jcuda.jcublas.cublasGemmAlgo.CUBLAS_GEMM_DEFAULT;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;
import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import jcuda.CudaException;
import jcuda.JCudaVersion;
import jcuda.LibUtils;
import jcuda.Pointer;
import jcuda.driver.CUstream;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasStatus;
import jcuda.runtime.cudaStream_t;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.Precision;
import tempograph.compute.cuda.runtime.BatchedBuffer;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.NativeLibraryLoader;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.variational.BatchedMatrix;

/** Plain products through JCublas, on cuBLAS 12 or 13. */
public final class Cublas implements AutoCloseable {
  private static final String CUBLAS_12 = "libcublas.so.12";
  private static final String CUBLAS_13 = "libcublas.so.13";

  /**
   * With a workspace of its own, cuBLAS allocates nothing during graph capture, and is
   * deterministic.
   */
  private static final long WORKSPACE_BYTES = 32 << 20;

  private static boolean loaded;

  private final KernelLauncher gpu;
  private final cublasHandle handle = new cublasHandle();
  private final DeviceMemoryRegion workspace;

  public Cublas(KernelLauncher gpu) {
    this.gpu = gpu;
    load();
    workspace = gpu.context.allocate(WORKSPACE_BYTES);
    int status = JCublas2.cublasCreate(handle);
    if (status != cublasStatus.CUBLAS_STATUS_SUCCESS) {
      gpu.context.free(List.of(workspace));
      throw new DeviceUnavailableException(
          "cublasCreate failed with " + cublasStatus.stringFor(status));
    }
  }

  private static synchronized void load() {
    if (loaded) {
      return;
    }
    boolean hasCublas12 = NativeLibraryLoader.open(CUBLAS_12);
    if (!hasCublas12 && !NativeLibraryLoader.open(CUBLAS_13)) {
      throw new DeviceUnavailableException(
          "neither "
              + CUBLAS_12
              + " nor "
              + CUBLAS_13
              + " was found; add its directory to LD_LIBRARY_PATH");
    }
    NativeLibraryLoader.runInPrivateDirectory(directory -> {
      if (!hasCublas12) {
        unpackRetargeted(directory);
      }
      JCublas2.initialize();
    });
    loaded = true;
  }

  /**
   * JCublas names cuBLAS 12 both as its library and as the version of each symbol, so a symbolic
   * link is not enough. The calls that we make are the same in 13. This changes the name and the
   * version's hash.
   */
  private static void unpackRetargeted(Path directory) throws IOException {
    String name =
        LibUtils.createLibraryFileName(
            LibUtils.createPlatformLibraryName("JCublas2-" + JCudaVersion.get()));
    try (InputStream library = LibUtils.class.getResourceAsStream("/lib/" + name)) {
      String bytes = new String(Objects.requireNonNull(library, name).readAllBytes(), ISO_8859_1);
      String retargeted =
          bytes
              .replace("\0" + CUBLAS_12 + "\0", "\0" + CUBLAS_13 + "\0")
              .replace(encodeVersionEntry(CUBLAS_12), encodeVersionEntry(CUBLAS_13));
      Files.writeString(directory.resolve(name), retargeted, ISO_8859_1);
    }
  }

  /** The start of the ELF record that requires {@code version}: its hash, and no flags. */
  private static String encodeVersionEntry(String version) {
    int hash = 0;
    for (byte character : version.getBytes(ISO_8859_1)) {
      hash = (hash << 4) + character;
      hash = (hash ^ ((hash & 0xf0000000) >>> 24)) & 0x0fffffff;
    }
    byte[] bytes = ByteBuffer.allocate(6).order(ByteOrder.LITTLE_ENDIAN).putInt(hash).array();
    return new String(bytes, ISO_8859_1);
  }

  /** Sets {@code out} to the product, or adds the product to it. */
  void multiply(GemmOperands product, boolean accumulates, Matrix out) {
    if (out.size() > 0) {
      List<KernelArgument> arguments =
          List.of(reads(product.left()), reads(product.right()), writes(out), writes(workspace));
      gpu.submit(
          "cublas/gemm", arguments, false, stream -> gemm(product, accumulates, out, stream));
    }
  }

  /** In double precision, for a batch of one fit. It is never captured in a graph. */
  public void multiply(
      double scale,
      BatchedMatrix left,
      boolean leftTransposed,
      BatchedMatrix right,
      boolean accumulates,
      BatchedMatrix out) {
    gpu.context.makeCurrent();
    setStream(gpu.stream);
    check(
        JCublas2.cublasGemmEx_new(
            handle,
            CUBLAS_OP_N,
            leftTransposed ? CUBLAS_OP_T : CUBLAS_OP_N,
            out.columns(),
            out.rows(),
            right.rows(),
            Pointer.to(new double[] {scale}),
            BatchedBuffer.getRegion(right).toPointer(),
            CUDA_R_64F,
            right.stride(),
            BatchedBuffer.getRegion(left).toPointer(),
            CUDA_R_64F,
            left.stride(),
            Pointer.to(new double[] {accumulates ? 1 : 0}),
            BatchedBuffer.getRegion(out).toPointer(),
            CUDA_R_64F,
            out.stride(),
            CUBLAS_COMPUTE_64F,
            CUBLAS_GEMM_DEFAULT));
  }

  private void setStream(CUstream stream) {
    check(JCublas2.cublasSetStream(handle, new cudaStream_t(stream)));
    check(JCublas2.cublasSetWorkspace(handle, workspace.toPointer(), workspace.bytes()));
  }

  /** cuBLAS is column-major, so it computes the transpose: right times left. */
  private void gemm(GemmOperands product, boolean accumulates, Matrix out, CUstream stream) {
    setStream(stream);
    boolean isFp32 = gpu.options.precision() == Precision.FP32;
    check(
        JCublas2.cublasGemmEx_new(
            handle,
            product.rightTransposed() ? CUBLAS_OP_T : CUBLAS_OP_N,
            product.leftTransposed() ? CUBLAS_OP_T : CUBLAS_OP_N,
            out.columns(),
            out.rows(),
            product.getDepth(),
            Pointer.to(new float[] {1}),
            DeviceMemoryRegion.of(product.right()).toPointer(),
            CUDA_R_32F,
            product.right().stride(),
            DeviceMemoryRegion.of(product.left()).toPointer(),
            CUDA_R_32F,
            product.left().stride(),
            Pointer.to(new float[] {accumulates ? 1 : 0}),
            DeviceMemoryRegion.of(out).toPointer(),
            CUDA_R_32F,
            out.stride(),
            isFp32 ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F_FAST_TF32,
            CUBLAS_GEMM_DEFAULT));
  }

  private static void check(int status) {
    if (status != cublasStatus.CUBLAS_STATUS_SUCCESS) {
      throw new CudaException(cublasStatus.stringFor(status));
    }
  }

  @Override
  public void close() {
    gpu.context.free(List.of(workspace));
    JCublas2.cublasDestroy(handle);
  }
}
