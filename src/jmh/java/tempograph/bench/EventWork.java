package tempograph.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.OptimiserKernels.Setting;
import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** The event model's kernels at the default widths, on one sequence, as a CPU thread has them. */
final class EventWork {
  private static final int TYPES = 5;
  private static final int INTERVALS = 5;
  private static final int HIDDEN = 64;
  private static final int COMPONENTS = 16;
  static final int PRODUCT_ROWS = 1280;

  private final Backend backend;
  private final DeviceArena memory;
  private final Random random = new Random(0);

  EventWork(Backend backend, DeviceArena memory) {
    this.backend = backend;
    this.memory = memory;
  }

  Work product(int rows) {
    Matrix left = normal(rows, HIDDEN);
    GemmOperand right = memory.createOperand(normal(HIDDEN, 3 * HIDDEN), false);
    right.refresh();
    Matrix out = memory.allocateMatrix(rows, 3 * HIDDEN);
    return new Work(
        "%d x %d x %d".formatted(rows, HIDDEN, out.columns()),
        2.0 * HIDDEN * out.size(),
        () -> backend.dense().multiply(left, right, null, Activation.IDENTITY, out));
  }

  Work weightGradient() {
    Matrix left = normal(PRODUCT_ROWS, HIDDEN);
    Matrix right = normal(PRODUCT_ROWS, 3 * HIDDEN);
    Matrix out = normal(HIDDEN, 3 * HIDDEN);
    return new Work(
        "%d x %d x %d".formatted(HIDDEN, PRODUCT_ROWS, out.columns()),
        2.0 * PRODUCT_ROWS * out.size(),
        () -> backend.dense().addTransposedProduct(left, right, out));
  }

  Work messages() {
    SequenceBatch batch = batch(48);
    Matrix halves = normal(batch.getNodeCount(), 2 * HIDDEN);
    Matrix mean = memory.allocateMatrix(batch.getNodeCount(), HIDDEN);
    Matrix gradient = normal(batch.getNodeCount(), HIDDEN);
    return new Work(
        "%d types, 48 events, width %d".formatted(TYPES, HIDDEN),
        bytes(halves, mean, halves, gradient, halves),
        restorer(halves),
        () -> {
          backend.messages().incomingMean(batch, halves, mean);
          backend.messages().incomingMeanBackward(batch, halves, gradient);
        });
  }

  Work gates() {
    int rows = 128;
    Matrix gates = normal(rows, 4 * HIDDEN);
    Matrix previous = normal(rows, HIDDEN);
    Matrix next = memory.allocateMatrix(rows, HIDDEN);
    return new Work(
        "%d rows, width %d".formatted(rows, HIDDEN),
        bytes(gates, gates, previous, next) + bytes(gates, gates, previous, next, next),
        restorer(gates),
        () -> {
          backend.recurrence().gru(gates, previous, next, null);
          backend.recurrence().gruBackward(gates, previous, next, null, null);
        });
  }

  Work likelihood() {
    SequenceBatch batch = batch(256);
    Matrix mixtures = normal(batch.getNodeCount(), 3 * COMPONENTS);
    Matrix terms = memory.allocateMatrix(batch.getNodeCount(), 1);
    Matrix edges = memory.allocateMatrix(batch.getPairCount(), 1);
    Matrix edgeGradient = memory.allocateMatrix(batch.getPairCount(), 1);
    var heard = new float[batch.getPairCount()];
    for (int pair = 0; pair < heard.length; pair++) {
      heard[pair] = pair % TYPES == pair / TYPES % TYPES ? 1 : random.nextFloat();
    }
    backend.write(heard, edges);
    return new Work(
        "%d types, 256 events, %d components".formatted(TYPES, COMPONENTS),
        bytes(mixtures, mixtures, terms),
        restorer(mixtures),
        () ->
            backend
                .likelihood()
                .scoreWithGradient(batch, Clocks.HEARD, mixtures, edges, terms, edgeGradient));
  }

  Work adam() {
    int weights = 1 << 14;
    Matrix state = memory.allocateMatrix(4, weights);
    backend.dense().clear(state);
    backend.dense().copy(normal(2, weights), state.firstRows(2));
    Matrix settings = memory.allocateMatrix(1, Setting.values().length);
    backend.write(new float[] {1, 5, 0.003f, 0.003f, 1}, settings);
    return new Work(
        "%,d weights".formatted(weights),
        bytes(state, state),
        restorer(state.rows(1, 1)),
        () -> backend.optimiser().adam(state, weights, settings));
  }

  private SequenceBatch batch(int events) {
    double[] times = random.doubles(events).sorted().toArray();
    var sequence = new EventSequence(times, random.ints(events, 0, TYPES).toArray(), 1);
    var scale = new DatasetConstants(TYPES, 1, INTERVALS, Math.log((double) TYPES / events), 1);
    SequenceBatch batch = memory.allocateBatch(scale, 1, sequence.getStepCount());
    batch.load(new PackedSequenceLayout(List.of(sequence), new long[1], sequence.getStepCount()));
    batch.index(memory.allocateMatrix(batch.getNodeCount(), SequenceBatch.FEATURE_COUNT));
    return batch;
  }

  private Matrix normal(int rows, int columns) {
    var values = new float[rows * columns];
    for (int at = 0; at < values.length; at++) {
      values[at] = (float) random.nextGaussian();
    }
    Matrix matrix = memory.allocateMatrix(rows, columns);
    backend.write(values, matrix);
    return matrix;
  }

  private Runnable restorer(Matrix matrix) {
    float[] values = backend.read(matrix);
    return () -> backend.write(values, matrix);
  }

  /** A matrix is named once for each time that it is read or written. */
  private static double bytes(Matrix... touched) {
    return (double) Float.BYTES * Arrays.stream(touched).mapToLong(Matrix::size).sum();
  }
}
