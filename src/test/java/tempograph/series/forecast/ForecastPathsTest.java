package tempograph.series.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tempograph.series.FitOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.var.Autoregression;
import tempograph.series.var.ImpulseResponseIterator;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.var.ShockMatrix;
import tempograph.series.vbnar.SubModel;

/** Compares batched forecast paths with sequential simulation. */
class ForecastPathsTest {
  private static final int ROW_COUNT = 30;
  private static final int STEP_COUNT = 6;

  private final SplittableRandom random = new SplittableRandom(3);

  private double[][] createRandomMatrix(int rowCount, int columnCount) {
    var values = new double[rowCount][];
    Arrays.setAll(values, _ -> random.doubles(columnCount, -1, 1).toArray());
    return values;
  }

  /** The first {@code count} rows, and the future of the exogenous columns. */
  private static DesignMatrix createDesign(
      double[][] values, double[][] exogenousValues, int count, FitOptions fit) {
    AlignedPanel all = AlignedPanel.of("", createNames(values[0].length), values);
    return new DesignMatrix(
        new AlignedPanel(
            "",
            List.of(),
            null,
            all.series(),
            createNames(exogenousValues[0].length),
            all.timeGrid(),
            all.times(),
            all.ticks(),
            Arrays.copyOf(values, count),
            exogenousValues,
            all.fillMasks(),
            all.scenario()),
        fit);
  }

  private static List<String> createNames(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }

  private SubModel createRandomSubModel(int seriesCount, int termCount) {
    double density = random.nextDouble();
    double[] lagged =
        random
            .doubles((long) random.nextInt(4) * seriesCount * seriesCount, -0.3, 0.3)
            .map(each -> random.nextDouble() < density ? each : 0)
            .toArray();
    double[] termCoefficients = random.doubles((long) termCount * seriesCount).toArray();
    return new SubModel(
        IntStream.range(0, seriesCount).boxed().toList().reversed(),
        new Autoregression(seriesCount, lagged, termCoefficients, new double[0]));
  }

  @Test
  void batchedPathsMatchSequentialSimulation() {
    for (int trial = 0; trial < 30; trial++) {
      int seriesCount = random.nextInt(1, 20);
      double[][] values = createRandomMatrix(ROW_COUNT, seriesCount);
      double[][] exogenousValues = createRandomMatrix(ROW_COUNT, random.nextInt(3));
      var fit =
          FitOptions.DEFAULT
              .withTransform(FitOptions.Transform.NONE)
              .withDifference(trial % 3)
              .withSeason(random.nextInt(1, 5));
      SubModel subModel =
          createRandomSubModel(seriesCount, fit.season() + exogenousValues[0].length);
      double[][][] paths =
          ForecastPaths.computeExpectedLevels(
              List.of(subModel),
              createDesign(values, exogenousValues, ROW_COUNT, fit),
              5,
              19,
              STEP_COUNT);
      for (int origin = 0; origin < 19; origin++) {
        var expected = new double[STEP_COUNT][seriesCount];
        subModel.simulate(
            createDesign(values, exogenousValues, 5 + origin, fit),
            UnaryOperator.identity(),
            expected);
        for (int index = 0; index < STEP_COUNT * seriesCount; index++) {
          assertThat(paths[index % seriesCount][index / seriesCount][origin])
              .isCloseTo(expected[index / seriesCount][index % seriesCount], within(1e-10));
        }
      }
    }
  }

  @Test
  void impulseResponseMatchesSimulationFromZeroState() {
    for (int trial = 0; trial < 30; trial++) {
      int seriesCount = random.nextInt(1, 12);
      Autoregression model = createRandomSubModel(seriesCount, 1).model();
      Arrays.fill(model.terms(), 0);
      int source = random.nextInt(seriesCount);
      var values = new double[ROW_COUNT][seriesCount];
      values[ROW_COUNT - 1][source] = 1;
      var fit = FitOptions.DEFAULT.withDifference(trial % 3);
      var expected = new double[STEP_COUNT][seriesCount];
      new SubModel(IntStream.range(0, seriesCount).boxed().toList(), model)
          .simulate(
              createDesign(values, createRandomMatrix(ROW_COUNT, 0), ROW_COUNT, fit),
              UnaryOperator.identity(),
              expected);

      var responses =
          new ImpulseResponseIterator(
              IntegratedNetwork.of(model, fit.difference()),
              ShockMatrix.createDiagonal(
                  DoubleStream.generate(() -> 1).limit(model.seriesCount()).toArray()));
      assertThat(DesignMatrix.copyColumn(responses.next(), 0, seriesCount, source))
          .isEqualTo(values[ROW_COUNT - 1]);
      for (double[] row : expected) {
        assertThat(DesignMatrix.copyColumn(responses.next(), 0, seriesCount, source))
            .containsExactly(row, within(1e-12));
      }
    }
  }
}
