package tempograph.events;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.Comparison.Difference;
import tempograph.events.Comparison.Standing;
import tempograph.events.Trials.Candidate;
import tempograph.events.Trials.Job;
import tempograph.events.Trials.Result;
import tempograph.events.Trials.WindowScore;

class ComparisonTest {
  private static final List<Candidate> TWO =
      List.of(new Candidate("a", TrainOptions.DEFAULT), new Candidate("b", TrainOptions.DEFAULT));

  private static Result createResult(int candidate, int split, List<Double> losses) {
    double mean = losses.stream().mapToDouble(loss -> loss).average().orElseThrow();
    List<WindowScore> windows = losses.stream().map(loss -> new WindowScore(-loss, 1, 1)).toList();
    return new Result(new Job(candidate, split), Map.of(Figure.NLL, mean), windows, null);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "3, false", "10, false", "5, true"})
  void theStandardErrorIsTheSpreadOverManyLogs(int splits, boolean oneTestPart) {
    var random = new Random(1);
    double squaredErrors = 0;
    double variances = 0;
    for (int log = 0; log < 600; log++) {
      var losses = new ArrayList<Double>();
      for (int window = 0; window < 50; window++) {
        losses.add(random.nextGaussian(5, 1));
      }
      var results = new ArrayList<Result>();
      for (int split = 0; split < splits; split++) {
        if (!oneTestPart) {
          Collections.shuffle(losses, random);
        }
        results.add(createResult(0, split, Collections.nCopies(10, 0.0)));
        results.add(createResult(1, split, losses.subList(0, 10)));
      }
      Comparison comparison = Comparison.of(TWO, results, Figure.NLL, oneTestPart);
      Difference behind = requireNonNull(comparison.standings().get(1).behind());
      squaredErrors += Math.pow(behind.mean() - 5, 2);
      variances += Math.pow(behind.standardError(), 2);
    }
    assertThat(Math.sqrt(variances)).isCloseTo(Math.sqrt(squaredErrors), withinPercentage(10));
  }

  @Test
  void candidateWithFailedSplitsRanksLast() {
    List<Result> results =
        List.of(
            createResult(1, 1, List.of(9.0, 9.0)),
            Result.failed(new Job(0, 1), "diverged"),
            createResult(0, 0, List.of(2.0, 2.0)),
            createResult(1, 0, List.of(1.0, 1.0)));
    Comparison comparison = Comparison.of(TWO, results, Figure.NLL, false);
    Standing failed = comparison.standings().getFirst();
    assertThat(comparison.best().candidate().name()).isEqualTo("b");
    assertThat(failed.failures()).containsExactly("diverged");
    assertThat(failed.behind()).isEqualTo(new Difference(1, 0));
  }

  @Test
  void jobsRunInAnyOrderAndFailIndependently() {
    TrainOptions options =
        TrainOptions.DEFAULT.withWindows(
            WindowOptions.DEFAULT.withWindow("24").withResolution("1"));
    EventLog log = KnownProcess.log(KnownProcess.simulate(10, 1));
    Trials trials =
        Trials.toCompare(log, options, List.of(Variant.RMTPP, Variant.POISSON), 2, _ -> {});
    var results = new ArrayList<Result>();
    try (Device cpu = Devices.open("cpu", 1, _ -> {})) {
      Progress failing =
          new Progress() {
            @Override
            public void step(long done, long planned) {
              throw new IllegalStateException("diverged");
            }
          };
      trials.jobs().reversed().forEach(job -> results.add(trials.run(job, cpu, failing)));
      Comparison comparison = trials.summarise(results);
      assertThat(comparison.standings().getFirst().failures()).containsExactly("diverged");
      assertThat(comparison.best().splits()).isEqualTo(2);

      TrainOptions second = options.withVariant(Variant.POISSON).withSeed(1);
      Evaluation alone = EventModel.train(log, second, cpu, failing).model().provenance().test();
      assertThat(results.getFirst().figures().get(Figure.NLL))
          .isCloseTo(alone.nll(), withinPercentage(1e-7));
    }
  }
}
