package tempograph.nn;

import java.util.ArrayList;
import java.util.List;

/**
 * How {@link RotatedAdam} divides the flat parameters. The columns of each weight matrix form
 * blocks, and each block has a basis and a covariance of {@code columnCount} squared values.
 *
 * @param unrotatedRuns the other parameters, each run as a block of one row without a basis
 * @param basisSize the number of values in all bases
 */
public record RotationLayout(List<Block> blocks, List<Block> unrotatedRuns, int basisSize) {
  /** Bounds the cost per weight of a step and of an eigendecomposition. */
  private static final int MAX_BLOCK_COLUMNS = 128;

  /**
   * A strided matrix within the flat parameters.
   *
   * @param basisOffset where its basis and its covariance start in their rows
   */
  public record Block(int offset, int rowCount, int columnCount, int stride, int basisOffset) {}

  /** For the order of a {@link ParameterStore} of {@code parameters}. */
  public static RotationLayout of(List<ParameterSpec> parameters) {
    var blocks = new ArrayList<Block>();
    var runs = new ArrayList<Block>();
    int offset = 0;
    int runStart = 0;
    int basisSize = 0;
    for (ParameterSpec parameter : parameters) {
      int stride = parameter.getColumnCount();
      int rowCount = parameter.getSize() / stride;
      if (parameter.shape().size() == 2 && rowCount > 1 && stride > 1) {
        addRun(runs, runStart, offset);
        runStart = offset + parameter.getSize();
        for (int column = 0; column < stride; column += MAX_BLOCK_COLUMNS) {
          int columnCount = Math.min(MAX_BLOCK_COLUMNS, stride - column);
          blocks.add(new Block(offset + column, rowCount, columnCount, stride, basisSize));
          basisSize += columnCount * columnCount;
        }
      }
      offset += parameter.getSize();
    }
    addRun(runs, runStart, offset);
    return new RotationLayout(blocks, runs, basisSize);
  }

  private static void addRun(List<Block> runs, int start, int end) {
    if (end > start) {
      runs.add(new Block(start, 1, end - start, end - start, 0));
    }
  }

  /** An identity matrix for each block. */
  float[] createIdentityBases() {
    float[] bases = new float[basisSize];
    for (Block block : blocks) {
      for (int column = 0; column < block.columnCount; column++) {
        bases[block.basisOffset + column * (block.columnCount + 1)] = 1;
      }
    }
    return bases;
  }
}
