package tempograph.compute.tornado;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.DeviceUnavailableException;
import uk.ac.manchester.tornado.api.DataRange;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoInternalError;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** A program's TornadoVM execution plan. It is compiled once, and its heap stays on the device. */
final class ExecutionPlan implements AutoCloseable {
  /**
   * The element count of the upload and download buffers, which are the heap's first two ranges.
   */
  static final int STAGING_SIZE = 1 << 20;

  /** The size of the instruction array. The bounds of the launches precede the instructions. */
  private static final int INSTRUCTION_CAPACITY = 1 << 16;

  /** TornadoVM sends whole arrays, so the upload buffer has several sizes, each with its graph. */
  private static final List<Integer> UPLOAD_SIZES =
      List.of(STAGING_SIZE / 64, STAGING_SIZE / 8, STAGING_SIZE);

  /** TornadoVM's default allows fast maths, which assumes that no value is NaN. */
  private static final String OPENCL_FLAGS = "-cl-mad-enable -cl-denorms-are-zero -w";

  private final String device;
  private final int launchCount;
  private final Arena arena = Arena.ofShared();
  private final TornadoNativeArray heap;
  private final MemorySegment uploadBuffer;
  private final IntArray uploadSize = new IntArray(1);
  private final IntArray instructions = new IntArray(INSTRUCTION_CAPACITY);
  private final int[] encoded = new int[INSTRUCTION_CAPACITY];
  private final TornadoExecutionPlan plan;
  private TornadoExecutionResult latestResult;
  private long executionCount;

  <A extends TornadoNativeArray> ExecutionPlan(
      TornadoDeviceConfig config, DeviceProgram<A> program, int heapSize) {
    device = config.name();
    launchCount = program.launchCount();
    A heap =
        program.wrap().apply(HostMirrorAllocator.allocate(heapSize, program.elementBytes(), arena));
    this.heap = heap;
    MemorySegment uploadSegment =
        HostMirrorAllocator.allocate(STAGING_SIZE, program.elementBytes(), arena);
    uploadBuffer = uploadSegment.asSlice(TornadoNativeArray.ARRAY_HEADER);
    KernelContext context = new KernelContext();
    WorkerGrid grid = new WorkerGrid1D(config.groupCount() * config.laneCount());
    grid.setLocalWork(config.laneCount(), 1, 1);
    GridScheduler grids = new GridScheduler();
    List<ImmutableTaskGraph> graphs = new ArrayList<>();
    for (int size : UPLOAD_SIZES) {
      long bytes = TornadoNativeArray.ARRAY_HEADER + (long) size * program.elementBytes();
      A start = program.wrap().apply(uploadSegment.asSlice(0, bytes));
      TaskGraph graph = new TaskGraph("inbox" + size);
      if (graphs.isEmpty()) {
        graph.transferToDevice(DataTransferMode.UNDER_DEMAND, heap).persistOnDevice(heap);
      } else {
        graph.consumeFromDevice(heap);
      }
      graph
          .transferToDevice(DataTransferMode.EVERY_EXECUTION, start, uploadSize)
          .task("unpack", program.unpack(), context, heap, start, uploadSize);
      grids.addWorkerGrid(graph.getTaskGraphName() + ".unpack", grid);
      graphs.add(graph.snapshot());
    }
    TaskGraph graph =
        new TaskGraph("orders")
            .consumeFromDevice(heap)
            .transferToDevice(DataTransferMode.EVERY_EXECUTION, instructions);
    for (int launch = 0; launch < launchCount; launch++) {
      // In an array, so that all tasks have one source, which the driver compiles once.
      IntArray launchIndex = IntArray.fromElements(launch);
      graph
          .transferToDevice(DataTransferMode.FIRST_EXECUTION, launchIndex)
          .task("launch" + launch, program.interpret(), context, heap, instructions, launchIndex);
      grids.addWorkerGrid("orders.launch" + launch, grid);
    }
    graphs.add(graph.snapshot());
    plan = new TornadoExecutionPlan(graphs.toArray(ImmutableTaskGraph[]::new));
    plan.withDevice(config.device())
        .withGridScheduler(grids)
        .withCompilerFlags(TornadoVMBackendType.OPENCL, OPENCL_FLAGS);
    // The first graph allocates the heap, and each later one takes it from the one before.
    latestResult = executeGraph(0);
  }

  MemorySegment getUploadBuffer() {
    return uploadBuffer;
  }

  /** Sends the first {@code elementCount} of the upload buffer to the heap. */
  void upload(int elementCount) {
    uploadSize.set(0, elementCount);
    execute((int) UPLOAD_SIZES.stream().filter(size -> size < elementCount).count());
  }

  /** The first {@code elementCount} of the download buffer. */
  MemorySegment download(int elementCount) {
    latestResult.transferToHost(
        new DataRange(heap).withOffset(STAGING_SIZE).withSize(elementCount));
    return heap.getSegment().asSlice((long) STAGING_SIZE * heap.getElementSize());
  }

  /** Executes the phases in order, each in a launch, or in several if it is very long. */
  void run(List<List<Instruction>> phases) {
    int launch = 0;
    int index = launchCount + 1;
    encoded[0] = index;
    for (List<Instruction> phase : phases) {
      for (Instruction instruction : phase) {
        if (launch == launchCount || index + instruction.getLength() > INSTRUCTION_CAPACITY) {
          interpret(launch, index);
          launch = 0;
          index = encoded[0];
        }
        instruction.copyTo(encoded, index);
        index += instruction.getLength();
      }
      encoded[++launch] = index;
    }
    interpret(launch, index);
  }

  /** The launch {@code lastLaunch} ends at {@code end}, and those after it are empty. */
  private void interpret(int lastLaunch, int end) {
    Arrays.fill(encoded, lastLaunch + 1, launchCount + 1, end);
    MemorySegment.copy(encoded, 0, instructions.getSegment(), ValueLayout.JAVA_INT, 0, end);
    execute(UPLOAD_SIZES.size());
  }

  private void execute(int graph) {
    executionCount++;
    latestResult = executeGraph(graph);
  }

  private TornadoExecutionResult executeGraph(int graph) {
    try {
      return plan.withGraph(graph).execute();
    } catch (RuntimeException | TornadoInternalError e) {
      var failure =
          new DeviceUnavailableException(
              "%s failed: %s%nTry `device` cpu."
                  .formatted(device, TornadoProvider.formatReason(e)));
      failure.initCause(e);
      throw failure;
    }
  }

  /** The task graphs that have run. */
  long getExecutionCount() {
    return executionCount;
  }

  @Override
  public void close() {
    try (arena) {
      plan.withAllGraphs().freeDeviceMemory();
    }
  }
}
