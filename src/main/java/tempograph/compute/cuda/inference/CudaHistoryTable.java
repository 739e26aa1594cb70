package tempograph.compute.cuda.inference;

import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static tempograph.compute.cuda.runtime.CudaDriver.check;
import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.KernelArgument.writesValues;
import static tempograph.compute.cuda.runtime.LaunchConfig.SMALL_BLOCK_THREADS;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jcuda.Pointer;
import tempograph.compute.cuda.CudaArena;
import tempograph.compute.cuda.CudaBackend;
import tempograph.compute.cuda.CudaBatch;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** A history table on a GPU, laid out as histories.cu reads it. */
final class CudaHistoryTable implements HistoryTable {
  private static final int TABLE_BYTES = 104;
  private static final int HISTORY_BYTES = 80;
  private static final int START_BYTES = 48;
  private static final int SAMPLE_DOUBLES = 3;

  private final CudaBackend backend;
  private final CudaArena arena;
  private final KernelArgument table;
  private final DeviceMemoryRegion samples;
  private final HazardScratch scratch;

  /** Takes ownership of {@code arena}. */
  CudaHistoryTable(CudaBackend backend, CudaArena arena, Layout layout, int capacity) {
    this.backend = backend;
    this.arena = arena;
    DatasetConstants constants = layout.scale();
    long nodeBytes = (long) Float.BYTES * constants.typeCount();
    long[] arrayBytes =
        Arrays.stream(
                new long[] {
                  HISTORY_BYTES,
                  2 * nodeBytes,
                  nodeBytes * layout.hidden(),
                  nodeBytes * constants.typeCount() * layout.parameterCount(),
                  nodeBytes * constants.typeCount() * constants.intervalCount(),
                  (long) Float.BYTES * layout.logitCount()
                })
            .map(bytesPerHistory -> DeviceMemoryRegion.alignUp(bytesPerHistory * capacity))
            .toArray();
    DeviceMemoryRegion arrays = arena.allocate(Arrays.stream(arrayBytes).sum());
    ByteBuffer bytes = KernelArgument.allocateStruct(TABLE_BYTES);
    bytes
        .putDouble(constants.window())
        .putDouble(constants.logMean())
        .putDouble(constants.logStd());
    bytes.putDouble(layout.waitUnit());
    long address = arrays.address();
    for (long size : arrayBytes) {
      bytes.putLong(address);
      address += size;
    }
    bytes.putInt(constants.typeCount()).putInt(constants.intervalCount()).putInt(layout.hidden());
    bytes.putInt(layout.parameterCount()).putInt(layout.markCount()).putInt(layout.logitCount());
    table = new KernelArgument(bytes, arrays, true);
    samples = arena.allocate((long) SAMPLE_DOUBLES * Double.BYTES * capacity);
    scratch =
        new HazardScratch(
            backend, arena, constants, layout.clocks(), layout.parameterCount() / 3, 1, capacity);
  }

  @Override
  public void startHistories(List<Start> starts, SequenceBatch batch, DecoderOutputs outputs) {
    launchKernel(
        "startHistories",
        LaunchConfig.of(starts.size(), SMALL_BLOCK_THREADS),
        START_BYTES * starts.size(),
        bytes -> starts.forEach(start -> writeStart(start, bytes)),
        CudaBatch.reads(batch),
        readsValues(outputs.states()),
        readsValues(outputs.parameters()),
        readsValues(outputs.logits()));
  }

  private static void writeStart(Start start, ByteBuffer bytes) {
    SamplingRule rule = start.rule();
    bytes.putDouble(rule.from()).putDouble(rule.until()).putDouble(rule.maxWait());
    bytes.putLong(rule.key()).putInt(rule.nonEmpty() ? 1 : 0).putInt(0);
    bytes.putInt(start.history()).putInt(start.sequence());
  }

  @Override
  public void setGraphs(int[] histories, int[] sequences, SequenceBatch batch, Matrix edges) {
    launchKernel(
        "setGraphs",
        LaunchConfig.of(histories.length, SMALL_BLOCK_THREADS),
        2 * Integer.BYTES * histories.length,
        bytes -> bytes.asIntBuffer().put(histories).put(sequences),
        CudaBatch.reads(batch),
        readsValues(edges));
  }

  @Override
  public Samples sampleEvents(int[] histories) {
    int count = histories.length;
    launchKernel(
        "sampleEvents",
        scratch.createGrid(count),
        Integer.BYTES * count,
        bytes -> bytes.asIntBuffer().put(histories),
        count,
        scratch.argument,
        writes(samples));
    backend.synchronize();
    double[] values = new double[SAMPLE_DOUBLES * count];
    check(
        cuMemcpyDtoH(Pointer.to(values), samples.toPointer(), (long) Double.BYTES * values.length));
    var result = new Samples(new double[count], new int[count], new double[count]);
    for (int index = 0; index < count; index++) {
      result.times()[index] = values[SAMPLE_DOUBLES * index];
      result.probabilities()[index] = values[SAMPLE_DOUBLES * index + 1];
      result.types()[index] = (int) values[SAMPLE_DOUBLES * index + 2];
    }
    return result;
  }

  @Override
  public void loadStep(
      int[] histories, float[] marks, Matrix features, Matrix states, Matrix edges) {
    launchKernel(
        "loadStep",
        LaunchConfig.of(histories.length, SMALL_BLOCK_THREADS),
        Integer.BYTES * histories.length + Float.BYTES * marks.length,
        bytes -> {
          bytes.asIntBuffer().put(histories);
          bytes.asFloatBuffer().put(histories.length, marks);
        },
        writes(features),
        writesValues(states),
        writesValues(edges));
  }

  @Override
  public void storeStep(int[] histories, DecoderOutputs outputs) {
    launchKernel(
        "storeStep",
        LaunchConfig.of(histories.length, SMALL_BLOCK_THREADS),
        Integer.BYTES * histories.length,
        bytes -> bytes.asIntBuffer().put(histories),
        readsValues(outputs.states()),
        readsValues(outputs.parameters()),
        readsValues(outputs.logits()));
  }

  /** The kernel's arguments are the table, the bytes that {@code fill} writes, and the others. */
  private void launchKernel(
      String name, LaunchConfig grid, int byteCount, Consumer<ByteBuffer> fill, Object... others) {
    backend.uploader.upload(
        byteCount,
        fill,
        uploaded ->
            backend.gpu.launch(
                "histories/" + name,
                grid,
                Stream.concat(Stream.of(table, reads(uploaded)), Arrays.stream(others)).toArray()));
  }

  @Override
  public void close() {
    arena.close();
  }
}
