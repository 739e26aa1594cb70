package tempograph.compute.cuda.dense;

import static tempograph.compute.cuda.dense.DenseOperation.Mode.ACCUMULATE;
import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.cuda.dense.DenseOperation.Factor;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.cuda.runtime.StructArgument;
import tempograph.compute.kernel.dense.LayerGradient;
import tempograph.compute.kernel.dense.Matrix;

/** Launches layer_gradients.cu, and sums its partial results. */
final class CudaLayerGradients {
  private static final int WARPS = 16;
  private static final int STAGES = 3;
  private static final int MAX_LAYERS = 3;
  private static final int WARP_TILE = 32;
  private static final int ROW_PADDING = 4;
  private static final int TILE_WIDTH = 8;
  private static final int MAX_INPUT_WARPS = 4;

  /** The barrier and the set-up of each panel cost as much as about 20 rows of a full tile. */
  private static final int MAX_STAGE_FLOATS = 64 * (8 * WARP_TILE + ROW_PADDING);

  /** A shorter range would write more partial sums than it reads factors. */
  private static final int MIN_RANGE_ROWS = 128;

  private CudaLayerGradients() {}

  /** How the blocks and their warps divide one layer. */
  private record Plan(LayerGradient layer) {
    int getOneHotCount() {
      Matrix bias = layer.biasGradient();
      return bias == null || bias.rows() == 1 ? 0 : bias.rows();
    }

    int getFirstOneHot() {
      return Math.ceilDiv(layer.in().columns(), 4) * 4;
    }

    /** Real and one-hot inputs. The column after them in a partial result is the plain bias. */
    int getInputCount() {
      return getFirstOneHot() + getOneHotCount();
    }

    int getInputWarps() {
      return countWarpsPerTile(getInputCount(), MAX_INPUT_WARPS);
    }

    int getOutputWarps() {
      return countWarpsPerTile(layer.outGradient().columns(), WARPS / getInputWarps());
    }

    /** For the fewest tiles, of about equal size. */
    private static int countWarpsPerTile(int columnCount, int maxWarps) {
      int warpCount = Math.max(Math.ceilDiv(columnCount, WARP_TILE), 1);
      return Math.ceilDiv(warpCount, Math.ceilDiv(warpCount, maxWarps));
    }

    int getTileCount() {
      return Math.ceilDiv(layer.outGradient().columns(), getOutputWarps() * WARP_TILE)
          * Math.max(Math.ceilDiv(getInputCount(), getInputWarps() * WARP_TILE), 1);
    }

    long getPartialBytes(int rangeCount) {
      return DeviceMemoryRegion.alignUp(
          (long) rangeCount * layer.outGradient().columns() * (getInputCount() + 1) * Float.BYTES);
    }

    void appendTo(StructArgument struct, Matrix partials, int stageFloats, int endBlock) {
      int stride = (getOutputWarps() + getInputWarps()) * WARP_TILE + ROW_PADDING;
      int productCount = stageFloats / stride / TILE_WIDTH;
      int depthWarps = Math.min(WARPS / (getOutputWarps() * getInputWarps()), productCount);
      int panelRows = productCount / depthWarps * depthWarps * TILE_WIDTH;
      struct.add(reads(layer.outGradient()), reads(layer.in()), writes(partials), getOneHotCount());
      struct.add(getOutputWarps(), getInputWarps(), depthWarps, panelRows, endBlock);
    }

    void addReductions(Matrix partials, List<DenseOperation> reductions) {
      int outputCount = layer.outGradient().columns();
      reductions.add(sumWeights(partials, outputCount, layer.weightGradient()));
      Matrix bias = layer.biasGradient();
      if (bias != null) {
        int first = bias.rows() == 1 ? getInputCount() : getFirstOneHot();
        reductions.add(sumBias(partials.columns(first, bias.rows()), outputCount, bias));
      }
    }
  }

  /**
   * Adds the top left corner of every {@code period} rows of {@code partials} to {@code gradient}.
   */
  static DenseOperation sumWeights(Matrix partials, int period, Matrix gradient) {
    var terms = new Factor(partials, partials.stride(), 1, (long) period * partials.stride());
    return DenseOperation.sum(ACCUMULATE, gradient, terms, Math.ceilDiv(partials.rows(), period));
  }

  /** As {@link #sumWeights}, for the transpose of that corner. */
  static DenseOperation sumBias(Matrix partials, int period, Matrix gradient) {
    var terms = new Factor(partials, 1, partials.stride(), (long) period * partials.stride());
    return DenseOperation.sum(ACCUMULATE, gradient, terms, Math.ceilDiv(partials.rows(), period));
  }

  static void add(KernelLauncher gpu, List<LayerGradient> layers) {
    if (layers.size() > MAX_LAYERS) {
      throw new IllegalArgumentException(layers.size() + " layers exceed " + MAX_LAYERS);
    }
    List<Plan> plans =
        layers.stream().filter(layer -> layer.outGradient().size() > 0).map(Plan::new).toList();
    if (plans.isEmpty()) {
      return;
    }
    String kernel = gpu.options.getVariantName("layer_gradients/layerGradients");
    int tileCount = plans.stream().mapToInt(Plan::getTileCount).sum();
    int stageFloats =
        Math.min(MAX_STAGE_FLOATS, gpu.properties.sharedBytes() / STAGES / Float.BYTES);
    LaunchConfig grid =
        LaunchConfig.of(tileCount, WARPS * WARP_SIZE)
            .withSharedBytes(STAGES * stageFloats * Float.BYTES);
    int rowCount = plans.stream().mapToInt(plan -> plan.layer.in().rows()).max().orElseThrow();
    int rangeCount =
        Math.clamp(
            gpu.countResidentBlocks(kernel, grid) / tileCount,
            1,
            Math.ceilDiv(rowCount, MIN_RANGE_ROWS));

    DeviceMemoryRegion scratch =
        gpu.scratch.allocate(
            plans.stream().mapToLong(plan -> plan.getPartialBytes(rangeCount)).sum());
    var struct = new StructArgument();
    var reductions = new ArrayList<DenseOperation>();
    long offset = 0;
    int endBlock = 0;
    for (Plan plan : plans) {
      Matrix partials =
          CudaBuffer.createMatrix(
              gpu.context,
              scratch.slice(offset, plan.getPartialBytes(rangeCount)),
              rangeCount * plan.layer.outGradient().columns(),
              plan.getInputCount() + 1);
      offset += plan.getPartialBytes(rangeCount);
      endBlock += plan.getTileCount();
      plan.appendTo(struct, partials, stageFloats, endBlock);
      plan.addReductions(partials, reductions);
    }
    gpu.launch(kernel, grid.withLayers(rangeCount), struct);
    DenseOperation.runAll(gpu, reductions);
  }
}
