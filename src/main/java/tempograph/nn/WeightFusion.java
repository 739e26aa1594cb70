package tempograph.nn;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.MonotoneKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;

/**
 * Weights that are sums and products of parameters. Two linear maps in a row cost one product when
 * their weights are multiplied first, once per training step rather than once per event.
 *
 * <p>Folds run in the order in which they are declared. The right-hand side of a product must be a
 * parameter, not a folded weight.
 */
public final class WeightFusion {
  private final DenseKernels dense;
  private final DeviceArena memory;

  /** Folded weights in one row and their gradient in the next, so that one kernel clears all. */
  private final Matrix pool;

  private int used;
  private final List<GemmOperand> factors = new ArrayList<>();
  private final List<Runnable> folds = new ArrayList<>();
  private final List<Runnable> unfolds = new ArrayList<>();
  private final List<Runnable> magnitudeFolds = new ArrayList<>();
  private final List<Runnable> magnitudeUnfolds = new ArrayList<>();
  private final List<GemmOperand> operands = new ArrayList<>();

  /** Allocates {@code capacity} folded values. */
  public WeightFusion(Backend backend, DeviceArena memory, int capacity) {
    dense = backend.dense();
    this.memory = memory;
    pool = memory.allocateMatrix(2, capacity);
  }

  /** New folded weights, initially zero. */
  public WeightAndGradient allocateZeros(int rows, int columns) {
    Matrix both = pool.columns(used, rows * columns);
    used += rows * columns;
    return new WeightAndGradient(
        both.rows(0, 1).reshape(rows, columns), both.rows(1, 1).reshape(rows, columns));
  }

  /** {@code target += source}. */
  public void add(WeightAndGradient source, WeightAndGradient target) {
    folds.add(() -> dense.addRows(source.values(), target.values()));
    unfolds.add(() -> dense.addRows(target.gradient(), source.gradient()));
  }

  /** {@code target = left * right}: the map {@code right}, and then the map {@code left}. */
  public WeightAndGradient compose(WeightAndGradient left, WeightAndGradient right) {
    WeightAndGradient target = allocateZeros(left.values().rows(), right.values().columns());
    compose(left, right, target);
    return target;
  }

  public void compose(WeightAndGradient left, WeightAndGradient right, WeightAndGradient target) {
    GemmOperand forward = createFactor(right, false);
    GemmOperand backward = createOperand(right, true);
    folds.add(() -> dense.multiply(left.values(), forward, null, IDENTITY, target.values()));
    unfolds.add(() -> {
      dense.multiply(target.gradient(), backward, left.gradient(), IDENTITY, left.gradient());
      dense.addTransposedProduct(left.values(), target.gradient(), right.gradient());
    });
  }

  /** {@code target += } each row of {@code table} sent through the map {@code weight}. */
  public void addMapped(
      WeightAndGradient table, WeightAndGradient weight, WeightAndGradient target) {
    GemmOperand forward = createFactor(weight, true);
    GemmOperand backward = createOperand(weight, false);
    folds.add(
        () -> dense.multiply(table.values(), forward, target.values(), IDENTITY, target.values()));
    unfolds.add(() -> {
      dense.multiply(target.gradient(), backward, table.gradient(), IDENTITY, table.gradient());
      dense.addTransposedProduct(target.gradient(), table.values(), weight.gradient());
    });
  }

  /** Sets every row of {@code target} to {@code row}. Call it before adding to the target. */
  public void repeat(WeightAndGradient row, WeightAndGradient target) {
    folds.add(() -> dense.copy(row.values(), target.values()));
    unfolds.add(() -> dense.addRows(target.gradient(), row.gradient()));
  }

  /** The absolute values of a parameter. No other fold may read them. */
  public WeightAndGradient takeMagnitudes(MonotoneKernels kernels, WeightAndGradient parameter) {
    WeightAndGradient target =
        allocateZeros(parameter.values().rows(), parameter.values().columns());
    magnitudeFolds.add(() -> kernels.computeMagnitudes(parameter.values(), target.values()));
    magnitudeUnfolds.add(() ->
        kernels.addMagnitudeGradient(parameter.values(), target.gradient(), parameter.gradient()));
    return target;
  }

  /** A layer whose operands {@link #fold} keeps current. */
  public Linear createLinear(WeightAndGradient weight, @Nullable WeightAndGradient bias) {
    return new Linear(
        dense,
        createOperand(weight, true),
        createOperand(weight, false),
        weight.gradient(),
        bias == null ? null : bias.values(),
        bias == null ? null : bias.gradient());
  }

  /** Derives everything from the current parameters, and clears the folded gradient. */
  public void fold() {
    factors.forEach(GemmOperand::refresh);
    dense.runBatched(() -> {
      dense.clear(pool.columns(0, used));
      folds.forEach(Runnable::run);
    });
    magnitudeFolds.forEach(Runnable::run);
    operands.forEach(GemmOperand::refresh);
  }

  /** Adds the folded weights' gradient to that of the parameters. */
  public void unfold() {
    magnitudeUnfolds.forEach(Runnable::run);
    dense.runBatched(() -> unfolds.reversed().forEach(Runnable::run));
  }

  /** An operand that folding itself needs, so it is refreshed first. */
  private GemmOperand createFactor(WeightAndGradient weight, boolean transposed) {
    factors.add(memory.createOperand(weight.values(), transposed));
    return factors.getLast();
  }

  private GemmOperand createOperand(WeightAndGradient weight, boolean transposed) {
    operands.add(memory.createOperand(weight.values(), transposed));
    return operands.getLast();
  }
}
