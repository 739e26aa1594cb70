package tempograph.compute.cuda.variational;

import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.cuda.runtime.GpuProperties;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;

/** Launches sweep.cu, with a block per fit, or sweep_grid.cu, with the whole GPU per fit. */
final class CudaSweep {
  private static final int THREADS = 256;
  private static final int WARPS = THREADS / WARP_SIZE;
  private static final int SCRATCH_ROWS = 6;
  private static final int MAX_RUN_LENGTH = 64;

  /** The doubles in {@code ColumnState} of sweep_grid.cu. */
  private static final int COLUMN_STATE_SIZE = 10;

  /** The grid kernel is faster if there are at least this many series for each selected fit. */
  private static final int MIN_SERIES_PER_GRID_FIT = 96;

  private final GpuProperties properties;
  private final CudaBatchedMatrices matrices;

  CudaSweep(KernelLauncher gpu, CudaBatchedMatrices matrices) {
    properties = gpu.properties;
    this.matrices = matrices;
  }

  void updateRows(CoordinateUpdateBuffers sweep, int first, int count) {
    int seriesCount = sweep.series();
    int blockCount = Math.min(Math.ceilDiv(seriesCount, WARPS), properties.multiprocessorCount());
    long slotCount = (long) WARPS * Math.ceilDiv(seriesCount, blockCount * WARPS);
    long stateBytes = (WARPS + seriesCount + slotCount * COLUMN_STATE_SIZE) * Double.BYTES;
    if (seriesCount / matrices.getSelectedCount() < MIN_SERIES_PER_GRID_FIT
        || stateBytes > properties.sharedBytes()) {
      updateRowsInBlocks(sweep, first, count);
      return;
    }
    long cachedBytes = stateBytes + slotCount * seriesCount * Double.BYTES;
    boolean cachesPrecision = cachedBytes <= properties.sharedBytes();
    matrices.launchPerFit(
        "sweep_grid/updateRowsOnGrid",
        LaunchConfig.of(blockCount, THREADS)
            .withSharedBytes((int) (cachesPrecision ? cachedBytes : stateBytes))
            .asCooperative(),
        first,
        count,
        matrices.getSegmentTable(sweep.bounds()),
        sweep.getSegmentCount(),
        cachesPrecision,
        sweep,
        matrices.getScratch("sweep", SCRATCH_ROWS, seriesCount),
        matrices.getScratch("partial sums", blockCount * WARPS, CoordinateUpdateBuffers.SPECTRUM));
  }

  private void updateRowsInBlocks(CoordinateUpdateBuffers sweep, int first, int count) {
    matrices.launch(
        sweep.isGrouped() ? "sweep/updateGroupedRows" : "sweep/updateUngroupedRows",
        LaunchConfig.of(1, LaunchConfig.roundToWarps(sweep.series(), THREADS)),
        first,
        count,
        matrices.getConstants(List.of("pieces", sweep.bounds()), () -> listPieces(sweep)),
        sweep,
        matrices.getScratch("sweep", SCRATCH_ROWS, sweep.series()));
  }

  /** Each segment's size, or minus the length of a run of single series. */
  private static double[] listPieces(CoordinateUpdateBuffers sweep) {
    List<Integer> pieces = new ArrayList<>();
    for (int segment = 0; segment < sweep.getSegmentCount(); segment++) {
      int size = sweep.getSegmentSize(segment);
      int last = pieces.isEmpty() ? 0 : pieces.getLast();
      if (size == 1 && last < 0 && last > -MAX_RUN_LENGTH) {
        pieces.set(pieces.size() - 1, last - 1);
      } else {
        pieces.add(size == 1 ? -1 : size);
      }
    }
    return pieces.stream().mapToDouble(each -> each).toArray();
  }
}
