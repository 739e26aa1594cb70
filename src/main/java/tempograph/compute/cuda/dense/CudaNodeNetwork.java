package tempograph.compute.cuda.dense;

import static java.util.Objects.requireNonNull;
import static tempograph.compute.cuda.dense.CudaLayerGradients.sumBias;
import static tempograph.compute.cuda.dense.CudaLayerGradients.sumWeights;
import static tempograph.compute.cuda.runtime.KernelArgument.NO_MATRIX;
import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;

import java.util.ArrayList;
import java.util.stream.Stream;
import tempograph.compute.Precision;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.cuda.runtime.StructArgument;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.dense.NodeNetwork;

/** Launches node_network.cu. */
record CudaNodeNetwork(KernelLauncher gpu, NodeNetwork network, NodeNetwork.Buffers buffers) {
  private static final int FORWARD_THREADS = 384;
  private static final int BACKWARD_THREADS = 256;
  private static final int BLOCK_ROWS = 128;
  private static final int FRAGMENT_SIZE = 16;
  private static final int ROW_PADDING = 4;

  /** Both directions must agree, since only the unfused layers store activations. */
  boolean isSupported() {
    int featureCount = buffers.features().columns();
    return gpu.options.precision() == Precision.TF32
        && buffers.nodes().columns() <= getChannelCount()
        && featureCount <= FRAGMENT_SIZE
        && featureCount + getBias(network.featureLayer()).rows() <= getChannelCount()
        && getBackwardBytes() <= gpu.properties.sharedBytes()
        && Stream.of(
                buffers.incoming(),
                buffers.projections(),
                getBias(network.featureLayer()),
                getBias(network.nodeLayer()),
                getBias(network.projectionLayer()))
            .allMatch(CudaBuffer::hasVectorRows);
  }

  /** The backward kernel also takes the features and the one-hot types as this many inputs. */
  private int getChannelCount() {
    int inputCount = buffers.features().columns() + getBias(network.featureLayer()).rows();
    return Math.max(buffers.nodes().columns(), inputCount) <= 32 ? 32 : 64;
  }

  /** The packed weights: those of the features, and {@code squareCount} square matrices. */
  private int getWeightBytes(int squareCount) {
    return (FRAGMENT_SIZE + squareCount * getChannelCount()) * getChannelCount() * Float.BYTES;
  }

  private int getBackwardBytes() {
    return getWeightBytes(6) + BLOCK_ROWS * (3 * getChannelCount() + 2 * ROW_PADDING) * Float.BYTES;
  }

  void launchForward() {
    String kernel = "node_network/nodeNetwork" + getChannelCount();
    LaunchConfig grid =
        LaunchConfig.of(
                Math.ceilDiv(buffers.projections().rows(), 4 * FRAGMENT_SIZE), FORWARD_THREADS)
            .withSharedBytes(getWeightBytes(4));
    gpu.launch(
        kernel,
        gpu.limitToResident(kernel, grid),
        toArgument(reads(buffers.incoming()), writes(buffers.projections())));
  }

  void launchBackward() {
    int channelCount = getChannelCount();
    String kernel = "node_network/nodeNetworkBackward" + channelCount;
    LaunchConfig grid =
        gpu.limitToResident(
            kernel,
            LaunchConfig.of(
                    Math.ceilDiv(buffers.projections().rows(), BLOCK_ROWS), BACKWARD_THREADS)
                .withSharedBytes(getBackwardBytes()));
    if (grid.blockCount() == 0) {
      return;
    }
    int period = 5 * channelCount;
    Matrix partials =
        gpu.scratch.allocateMatrix((int) grid.blockCount() * period, channelCount + 1);
    gpu.launch(
        kernel,
        grid,
        toArgument(writes(buffers.incoming()), reads(buffers.projections())),
        writes(partials));

    var reductions = new ArrayList<DenseOperation>();
    Linear[] layers = {
      network.projectionLayer(),
      network.nodeLayer(),
      network.incomingLayer(),
      network.featureLayer()
    };
    for (int index = 0; index < layers.length; index++) {
      Linear layer = layers[index];
      if (layer == null) {
        continue;
      }
      int firstRow = index == 0 ? 0 : (index + 1) * channelCount;
      Matrix rows = partials.rows(firstRow, partials.rows() - firstRow);
      reductions.add(sumWeights(rows, period, layer.weightGradient()));
      Matrix bias = layer.biasGradient();
      if (bias != null) {
        int column = index == layers.length - 1 ? buffers.features().columns() : channelCount;
        reductions.add(sumBias(rows.columns(column, bias.rows()), period, bias));
      }
    }
    DenseOperation.runAll(gpu, reductions);
  }

  private StructArgument toArgument(KernelArgument incoming, KernelArgument projections) {
    Linear incomingLayer = network.incomingLayer();
    return new StructArgument()
        .add(reads(buffers.features()), incomingLayer == null ? NO_MATRIX : incoming, projections)
        .add(reads(network.featureLayer().getWeight()), reads(getBias(network.featureLayer())))
        .add(incomingLayer == null ? NO_MATRIX : reads(incomingLayer.getWeight()))
        .add(reads(network.nodeLayer().getWeight()), reads(getBias(network.nodeLayer())))
        .add(
            reads(network.projectionLayer().getWeight()),
            reads(getBias(network.projectionLayer())));
  }

  private static Matrix getBias(Linear layer) {
    return requireNonNull(layer.bias());
  }
}
