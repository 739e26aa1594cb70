package tempograph.nn;

import static tempograph.compute.kernel.OptimiserKernels.FIRST_MOMENT;
import static tempograph.compute.kernel.OptimiserKernels.GRADIENT;
import static tempograph.compute.kernel.OptimiserKernels.SECOND_MOMENT;
import static tempograph.compute.kernel.OptimiserKernels.WEIGHTS;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.nn.RotationLayout.Block;

/**
 * Adam on gradients whose rows are rotated into the eigenbasis of their covariance: the one-sided
 * form of SOAP (Vyas et al. 2024). A layer's inputs are correlated, which Adam's diagonal scaling
 * cannot undo. The bases start as identities, and {@link BasisUpdater} replaces them on the host.
 */
public final class RotatedAdam {
  // The indices of the state's rows.
  static final int FIRST_MOMENTS = 1;
  static final int SECOND_MOMENTS = 2;
  static final int BASES = 3;
  static final int COVARIANCES = 4;
  public static final int STATE_ROW_COUNT = 5;

  private final Backend backend;
  private final WeightAndGradient parameters;

  /** The rows of the Adam kernel, in rotated coordinates. Its weights are the step's change. */
  private final Matrix rotated;

  private final Matrix bases;
  private final Matrix covariances;
  private final List<GemmOperand> operands = new ArrayList<>();
  private final List<Runnable> rotations = new ArrayList<>();
  private final List<Runnable> updates = new ArrayList<>();

  public RotatedAdam(
      Backend backend, DeviceArena memory, RotationLayout layout, WeightAndGradient parameters) {
    this.backend = backend;
    this.parameters = parameters;
    DenseKernels dense = backend.dense();
    rotated = memory.allocateMatrix(4, parameters.values().columns());
    bases = memory.allocateMatrix(1, layout.basisSize());
    covariances = memory.allocateMatrix(1, layout.basisSize());
    for (Block block : layout.blocks()) {
      Matrix basis = sliceSquare(bases, block);
      Matrix covariance = sliceSquare(covariances, block);
      Matrix weights = sliceBlock(parameters.values(), block);
      Matrix gradient = sliceBlock(parameters.gradient(), block);
      Matrix rotatedGradient = sliceBlock(rotated.rows(GRADIENT, 1), block);
      Matrix change = sliceBlock(rotated.rows(WEIGHTS, 1), block);
      GemmOperand toBasis = memory.createOperand(basis, true);
      GemmOperand fromBasis = memory.createOperand(basis, false);
      operands.addAll(List.of(toBasis, fromBasis));
      rotations.add(() -> dense.addTransposedProduct(gradient, gradient, covariance));
      rotations.add(() -> dense.multiply(gradient, toBasis, null, IDENTITY, rotatedGradient));
      updates.add(() -> dense.multiply(change, fromBasis, weights, IDENTITY, weights));
    }
    for (Block run : layout.unrotatedRuns()) {
      rotations.add(() ->
          dense.copy(
              sliceBlock(parameters.gradient(), run), sliceBlock(rotated.rows(GRADIENT, 1), run)));
      updates.add(() ->
          dense.addRows(
              sliceBlock(rotated.rows(WEIGHTS, 1), run), sliceBlock(parameters.values(), run)));
    }
    dense.clear(rotated);
    dense.clear(covariances);
    backend.write(layout.createIdentityBases(), bases);
    operands.forEach(GemmOperand::refresh);
  }

  /**
   * Takes one step and clears the gradient.
   *
   * @param tailStart the index from which weights have the tail rate and no decay
   * @param settings the values of {@link AdamStep#toSettings}
   */
  public void updateWeights(int tailStart, Matrix settings) {
    DenseKernels dense = backend.dense();
    dense.runBatched(() -> {
      rotations.forEach(Runnable::run);
      dense.clear(rotated.rows(WEIGHTS, 1));
      // A product with a 1 x 1 matrix scales each weight by itself, so it can run in place.
      Matrix decayed = parameters.values().columns(0, tailStart);
      dense.addTransposedProduct(settings.columns(AdamStep.DECAY_INDEX, 1), decayed, decayed);
    });
    backend.optimiser().adam(rotated, tailStart, settings.columns(0, AdamStep.DECAY_INDEX));
    dense.runBatched(() -> {
      updates.forEach(Runnable::run);
      dense.clear(parameters.gradient());
    });
  }

  /**
   * The weights, both moments, the bases and the covariances. The states of runs that have the same
   * bases can be averaged.
   */
  public List<float[]> readState() {
    return listStateRows().stream().map(backend::read).toList();
  }

  public void writeState(List<float[]> state) {
    List<Matrix> rows = listStateRows();
    for (int row = 0; row < state.size(); row++) {
      backend.write(state.get(row), rows.get(row));
    }
    operands.forEach(GemmOperand::refresh);
  }

  private List<Matrix> listStateRows() {
    return List.of(
        parameters.values(),
        rotated.rows(FIRST_MOMENT, 1),
        rotated.rows(SECOND_MOMENT, 1),
        bases,
        covariances);
  }

  private static Matrix sliceBlock(Matrix row, Block block) {
    return new Matrix(
        row.buffer(),
        row.offset() + block.offset(),
        block.rowCount(),
        block.columnCount(),
        block.stride());
  }

  private static Matrix sliceSquare(Matrix row, Block block) {
    int size = block.columnCount();
    return row.columns(block.basisOffset(), size * size).reshape(size, size);
  }
}
