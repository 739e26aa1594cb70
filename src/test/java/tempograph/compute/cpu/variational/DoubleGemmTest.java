package tempograph.compute.cpu.variational;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.VariationalKernels;

/** Both forms of the loops share their blocking, so a plain triple loop checks it. */
class DoubleGemmTest {
  private static final int[] SIZES = {1, 7, 63, 129, 300};

  private final Random random = new Random(3);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void productsMatchATripleLoop(boolean vectors) {
    CpuVariational cpu = new CpuVariational(3, vectors);
    try (VariationalKernels kernels = cpu.open(1, cpu.plan(1, 1))) {
      for (int trial = 0; trial < 16; trial++) {
        int rows = size(trial), depth = size(trial), columns = size(trial);
        boolean transposed = random.nextBoolean(), adds = random.nextBoolean();
        BatchedMatrix left =
            transposed ? filled(kernels, depth, rows) : filled(kernels, rows, depth);
        BatchedMatrix right = filled(kernels, depth, columns);
        BatchedMatrix out = filled(kernels, rows, columns);
        double[] factors = kernels.read(left).getFirst();
        double[] others = kernels.read(right).getFirst();
        double[] expected = adds ? kernels.read(out).getFirst() : new double[out.size()];
        for (int at = 0; at < expected.length; at++) {
          int row = at / columns, column = at % columns;
          for (int k = 0; k < depth; k++) {
            double factor = factors[transposed ? k * rows + row : row * depth + k];
            expected[at] -= 2 * factor * others[k * columns + column];
          }
        }
        kernels.multiply(-2, left, transposed, right, adds, out);
        assertThat(kernels.read(out).getFirst()).containsExactly(expected, within(1e-11));
      }
    }
  }

  private int size(int trial) {
    return trial == 0 ? 300 : SIZES[random.nextInt(SIZES.length)];
  }

  private BatchedMatrix filled(VariationalKernels kernels, int rows, int columns) {
    BatchedMatrix stack = kernels.allocateMatrix(rows + 1, columns + 1).block(1, 1, rows, columns);
    kernels.write(List.of(random.doubles(stack.size(), -1, 1).toArray()), stack);
    return stack;
  }
}
