package tempograph.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;

class RotatedAdamTest {
  private static final double RATE = 0.01;

  /** The optimiser of a bias, a weight matrix and another bias, all zero at first. */
  private static final class Run {
    final Backend backend = new CpuDevice(1).replicas().getFirst();
    final RotationLayout layout;
    final WeightAndGradient parameters;
    final RotatedAdam optimiser;
    final Matrix settings;
    final int size;
    int stepCount;

    Run(int rowCount, int columnCount) {
      List<ParameterSpec> specs =
          List.of(
              ParameterSpec.createBias("first", 3, 1),
              ParameterSpec.createWeight("layer", rowCount, columnCount),
              ParameterSpec.createBias("layer", rowCount, columnCount));
      size = specs.stream().mapToInt(ParameterSpec::getSize).sum();
      DeviceArena memory = backend.memory();
      layout = RotationLayout.of(specs);
      parameters = new ParameterStore(backend, memory, specs).getAll();
      optimiser = new RotatedAdam(backend, memory, layout, parameters);
      settings = memory.allocateMatrix(1, AdamStep.SETTING_COUNT);
    }

    /** Returns the new weights. */
    float[] takeStep(float[] gradient) {
      backend.write(gradient, parameters.gradient().columns(0, size));
      backend.write(new AdamStep(++stepCount, 1, 1e9, RATE, RATE).toSettings(), settings);
      optimiser.updateWeights(size, settings);
      return backend.read(parameters.values().columns(0, size));
    }

    void updateBases() {
      optimiser.writeState(BasisUpdater.updateBases(layout, optimiser.readState()));
    }
  }

  private static float[] generateValues(SplittableRandom random, int count) {
    float[] values = new float[count];
    for (int index = 0; index < count; index++) {
      values[index] = (float) random.nextGaussian();
    }
    return values;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 64, 150})
  void firstStepMovesEveryWeightByTheRate(int columnCount) {
    var run = new Run(4, columnCount);
    float[] gradient = generateValues(new SplittableRandom(columnCount), run.size);
    float[] weights = run.takeStep(gradient);
    for (int index = 0; index < run.size; index++) {
      assertThat((double) weights[index])
          .isCloseTo(-RATE * Math.signum(gradient[index]), within(1e-6));
    }
    assertThat(run.backend.read(run.parameters.gradient())).containsOnly(0);
  }

  /** Plain Adam would follow the signs of the direction instead. */
  @ParameterizedTest
  @ValueSource(ints = {2, 9, 64})
  void stepFollowsTheOnlyDirectionOfTheGradients(int columnCount) {
    var random = new SplittableRandom(columnCount);
    int rowCount = 4;
    var run = new Run(rowCount, columnCount);
    float[] direction = generateValues(random, columnCount);
    float[] factors = generateValues(random, rowCount);
    float[] gradient = new float[run.size];
    for (int index = 0; index < rowCount * columnCount; index++) {
      gradient[3 + index] = factors[index / columnCount] * direction[index % columnCount];
    }
    float[] first = run.takeStep(gradient);
    run.updateBases();
    float[] second = run.takeStep(gradient);

    for (int offset = 3; offset < 3 + rowCount * columnCount; offset += columnCount) {
      double product = 0;
      double changeSquares = 0;
      double gradientSquares = 0;
      for (int index = offset; index < offset + columnCount; index++) {
        double change = second[index] - first[index] * (1 - RATE * AdamStep.WEIGHT_DECAY);
        product += change * gradient[index];
        changeSquares += change * change;
        gradientSquares += gradient[index] * gradient[index];
      }
      assertThat(product / Math.sqrt(changeSquares * gradientSquares)).isCloseTo(-1, within(1e-4));
    }
  }

  /** Rotation can move a first moment to a coordinate that has had no gradient. */
  @ParameterizedTest
  @ValueSource(ints = {3, 20, 70})
  void stepsStayBoundedWithSparseGradients(int columnCount) {
    var random = new SplittableRandom(columnCount);
    var run = new Run(6, columnCount);
    float[] previous = new float[run.size];
    for (int step = 0; step < 30; step++) {
      float[] gradient = new float[run.size];
      gradient[random.nextInt(run.size)] = (float) Math.pow(10, random.nextInt(-3, 4));
      float[] weights = run.takeStep(gradient);
      assertThat(weights)
          .containsExactly(previous, within((float) (3 * RATE * Math.sqrt(columnCount))));
      previous = weights;
      run.updateBases();
    }
  }

  @Test
  void nonFiniteGradientOnlyDecaysTheWeights() {
    var random = new SplittableRandom(1);
    var run = new Run(4, 6);
    float[] weights = run.takeStep(generateValues(random, run.size));
    run.updateBases();
    List<float[]> before = run.optimiser.readState();
    float[] gradient = new float[run.size];
    Arrays.fill(gradient, Float.NaN);

    float[] decayed = run.takeStep(gradient);
    run.updateBases();

    for (int index = 0; index < run.size; index++) {
      assertThat((double) decayed[index])
          .isCloseTo(weights[index] * (1 - RATE * AdamStep.WEIGHT_DECAY), within(1e-8));
    }
    List<float[]> after = run.optimiser.readState();
    assertThat(after.get(RotatedAdam.BASES)).isEqualTo(before.get(RotatedAdam.BASES));
    assertThat(after.get(RotatedAdam.COVARIANCES)).containsOnly(0);
  }
}
