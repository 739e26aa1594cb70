package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.SMALL_BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Raw events on a GPU and their index, laid out as batch.cuh reads them. */
public final class CudaBatch implements SequenceBatch {
  private static final int BATCH_BYTES = 104;
  private static final int HEADER_BYTES = 8;
  private static final int SEQUENCE_BYTES = 48;
  private static final int SLOT_BYTES = 32;

  /** For a kernel that takes a batch, but does not read it this time. */
  static final KernelArgument NONE =
      new KernelArgument(
          KernelArgument.allocateStruct(BATCH_BYTES), DeviceMemoryRegion.NONE, false);

  /** The likelihood's working arrays. See likelihood.cu. */
  record ClockArrays(
      DeviceMemoryRegion logHazards, DeviceMemoryRegion totals, DeviceMemoryRegion cells) {}

  private final CudaBackend backend;
  private final DatasetConstants constants;
  private final int maxSequenceCount;
  private final int maxSlotCount;

  /** The arrays that {@code Batch} points to, in its order. They are stored in {@link #arrays}. */
  private final long[] arrayBytes;

  private final DeviceMemoryRegion arrays;
  private final ClockArrays clockArrays;
  private @Nullable PackedSequenceLayout packing;

  CudaBatch(
      CudaBackend backend,
      CudaArena arena,
      DatasetConstants constants,
      int sequenceCount,
      int slotCount) {
    this.backend = backend;
    this.constants = constants;
    maxSequenceCount = sequenceCount;
    maxSlotCount = slotCount;
    long typeBytes = 4L * constants.typeCount();
    long clockBytes = (typeBytes + 4) * slotCount;
    arrayBytes =
        new long[] {
          countUploadBytes(sequenceCount, slotCount, slotCount),
          (long) SLOT_BYTES * slotCount,
          typeBytes * slotCount,
          typeBytes * slotCount,
          clockBytes,
          typeBytes * sequenceCount,
          4L * sequenceCount * (constants.intervalCount() + 1),
          typeBytes * sequenceCount * constants.intervalCount()
        };
    arrays = arena.allocate(Arrays.stream(arrayBytes).map(DeviceMemoryRegion::alignUp).sum());
    clockArrays =
        new ClockArrays(
            arena.allocate(clockBytes),
            arena.allocate(8L * slotCount),
            arena.allocate(clockBytes * constants.typeCount()));
  }

  /** {@code batch} as a kernel's argument. */
  public static KernelArgument reads(SequenceBatch batch) {
    return ((CudaBatch) batch).createArgument();
  }

  private KernelArgument createArgument() {
    ByteBuffer bytes = KernelArgument.allocateStruct(BATCH_BYTES);
    bytes
        .putDouble(constants.window())
        .putDouble(constants.logMean())
        .putDouble(constants.logStd());
    long address = arrays.address();
    for (long size : arrayBytes) {
      bytes.putLong(address);
      address += DeviceMemoryRegion.alignUp(size);
    }
    bytes.putInt(constants.typeCount()).putInt(constants.intervalCount());
    return new KernelArgument(
        bytes.putInt(getSequenceCount()).putInt(getLayout().getSlotCount()), arrays, false);
  }

  ClockArrays getClockArrays() {
    return clockArrays;
  }

  @Override
  public DatasetConstants getConstants() {
    return constants;
  }

  @Override
  public PackedSequenceLayout getLayout() {
    return Objects.requireNonNull(packing, "No sequences are loaded");
  }

  @Override
  public void load(PackedSequenceLayout loaded) {
    int sequenceCount = loaded.getSequences().size();
    if (sequenceCount > maxSequenceCount || loaded.getSlotCount() > maxSlotCount) {
      throw new IllegalArgumentException(
          "%d sequences in %d slots exceed the capacity of %d in %d"
              .formatted(sequenceCount, loaded.getSlotCount(), maxSequenceCount, maxSlotCount));
    }
    packing = loaded;
    long wordCount =
        countUploadBytes(
                sequenceCount, loaded.getStepCount(), loaded.getUsedSlotCount() - sequenceCount)
            / 4;
    Matrix target =
        CudaBuffer.createMatrix(backend.gpu.context, arrays, 1, Math.toIntExact(wordCount));
    backend.upload(target, bytes -> write(loaded, bytes));
  }

  private static long countUploadBytes(long sequenceCount, long stepCount, long eventCount) {
    long stepStarts = (stepCount / 2 + 1) * Long.BYTES;
    return HEADER_BYTES
        + sequenceCount * SEQUENCE_BYTES
        + stepStarts
        + eventCount * (Double.BYTES + Integer.BYTES);
  }

  private static void write(PackedSequenceLayout packing, ByteBuffer bytes) {
    List<EventSequence> sequences = packing.getSequences();
    bytes.putInt(packing.getStepCount()).putInt(packing.getUsedSlotCount());
    int eventCount = 0;
    for (int index = 0; index < sequences.size(); index++) {
      EventSequence sequence = sequences.get(index);
      bytes
          .putDouble(sequence.origin())
          .putDouble(sequence.end())
          .putLong(packing.noiseKey(index))
          .putInt(eventCount);
      bytes
          .putInt(sequence.getStepCount())
          .putInt(sequence.initialType())
          .putFloat((float) sequence.weight());
      bytes.putInt(sequence.contextCount()).putInt(0);
      eventCount += sequence.getEventCount();
    }
    for (int step = 0; step <= packing.getStepCount(); step++) {
      bytes.putInt(packing.slot(step, 0));
    }
    int timesStart = Math.ceilDiv(bytes.position(), Double.BYTES) * Double.BYTES;
    var times = bytes.position(timesStart).asDoubleBuffer();
    var types = bytes.position(timesStart + eventCount * Double.BYTES).asIntBuffer();
    for (EventSequence sequence : sequences) {
      times.put(sequence.times());
      types.put(sequence.types());
    }
  }

  @Override
  public void index(Matrix features, Matrix firedTypes) {
    KernelLauncher gpu = backend.gpu;
    KernelArgument batch = createArgument().markWritten();
    long typeWarps = (long) getSequenceCount() * constants.typeCount() * WARP_SIZE;
    gpu.launch(
        "batch/indexSequences", LaunchConfig.coverItems(typeWarps, SMALL_BLOCK_THREADS), batch);
    gpu.launch(
        "batch/countSent",
        LaunchConfig.coverItems(typeWarps * constants.intervalCount(), SMALL_BLOCK_THREADS),
        batch);
    gpu.launch(
        "batch/indexNodes",
        LaunchConfig.coverItems(getNodeCount(), BLOCK_THREADS),
        batch,
        writes(features),
        writes(firedTypes));
  }
}
