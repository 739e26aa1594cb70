package tempograph.compute.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MatrixCursor;
import tempograph.compute.cpu.loops.PairLoops;
import tempograph.compute.kernel.dense.Matrix;

class PairProjectionsTest {
  private static final int TYPE_COUNT = 7;

  /** Seeded training runs depend on these bits. */
  @ParameterizedTest
  @ValueSource(ints = {8, 20, 24, 32, 64})
  void fusedMessagesHaveTheBitsOfUnfusedMessages(int hidden) {
    LoopSet loops = LoopSet.vector();
    PairLoops pairs = loops.pairs().forColumns(hidden);
    var random = new Random(hidden);
    float[] values = new float[TYPE_COUNT * 2 * hidden];
    for (int index = 0; index < values.length; index++) {
      // Both projections exceed the exponent bound, and their sums range from 1e-3 to 100.
      double scale = Math.pow(10, index % hidden % 6 - 3);
      values[index] =
          (float) ((index / hidden % 2 == 0 ? 60 : -60) + scale * random.nextGaussian());
    }
    Matrix matrix = HeapBuffer.wrap(values, TYPE_COUNT, 2 * hidden);
    var projections = new PairProjections(loops.elements());
    projections.resize(matrix, TYPE_COUNT);
    projections.load(matrix, 0);
    MatrixCursor expected = new MatrixCursor().over(HeapBuffer.matrix(TYPE_COUNT, hidden));
    MatrixCursor actual = new MatrixCursor().over(HeapBuffer.matrix(TYPE_COUNT, hidden));
    for (int receiver = 0; receiver < TYPE_COUNT; receiver++) {
      projections.weights[receiver] = random.nextFloat();
      projections.addMessages(pairs, receiver, actual);
      projections.selectReceiver(receiver);
      pairs.add(projections, receiver, expected);
      assertThat(actual.values).isEqualTo(expected.values);
    }
  }
}
