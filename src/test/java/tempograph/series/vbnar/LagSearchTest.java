package tempograph.series.vbnar;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

class LagSearchTest {
  @AutoClose private final Device cpu = new CpuDevice(2);
  private final Random random = new Random(6);

  /** Only some series have the largest lag, and the lags in between are inactive. */
  @Test
  void screeningMatchesExhaustiveSearch() {
    for (int trial = 0; trial < 18; trial++) {
      int seriesCount = 4 + random.nextInt(12);
      int maxTrueLag = 1 + trial % 9;
      double[][] rows = new double[500][seriesCount];
      for (int row = maxTrueLag; row < rows.length; row++) {
        for (int index = 0; index < seriesCount; index++) {
          double crossEffect =
              index % 3 == 0 ? 0.4 * rows[row - maxTrueLag][(index + 1) % seriesCount] : 0;
          rows[row][index] = 0.5 * rows[row - 1][index] + crossEffect + random.nextGaussian();
        }
      }
      FitProblem maxLagProblem = FitProblem.of(rows, 9);
      if (trial % 2 == 1) {
        maxLagProblem =
            maxLagProblem.withSegments(Panels.createRandomSegments(random, seriesCount));
      }
      assertThat(LagSearch.findByScreening(cpu, maxLagProblem))
          .isEqualTo(LagSearch.findBestLags(cpu, List.of(maxLagProblem)).getFirst())
          .isGreaterThanOrEqualTo(maxTrueLag);
    }
  }

  /** The last two problems are large enough to be screened, and need different round counts. */
  @Test
  void searchesInLockstepMatchSeparateSearches() {
    List<FitProblem> problems = new ArrayList<>();
    List<Integer> trueLags = List.of(3, 1, 2, 7);
    for (int lag : trueLags) {
      int seriesCount = problems.size() < 2 ? 4 : 31;
      double[][] rows = new double[250][seriesCount];
      for (int row = lag; row < rows.length; row++) {
        for (int series = 0; series < seriesCount; series++) {
          rows[row][series] = 0.6 * rows[row - lag][series] + random.nextGaussian();
        }
      }
      problems.add(FitProblem.of(rows, problems.size() < 2 ? 4 : 20));
    }
    assertThat(LagSearch.findBestLags(cpu, problems))
        .isEqualTo(trueLags)
        .isEqualTo(
            problems.stream()
                .map(problem -> LagSearch.findBestLags(cpu, List.of(problem)).getFirst())
                .toList());
  }
}
