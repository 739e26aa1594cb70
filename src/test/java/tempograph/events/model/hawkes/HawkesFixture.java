package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;
import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import tempograph.events.model.hawkes.TriggerKernel.Statistics;

/** Random Hawkes processes that have every kind of term. */
public final class HawkesFixture {
  private static final int INTERVAL_COUNT = 3;

  private HawkesFixture() {}

  /** The process is subcritical, and has about one background event per type and unit of time. */
  public static HawkesProcess createRandomProcess(
      SplittableRandom random, int typeCount, double windowLength) {
    var basis =
        new TimeBasis(
            windowLength,
            INTERVAL_COUNT,
            new double[] {2 / windowLength, 32 / windowLength},
            windowLength / 256);
    List<Background> backgrounds =
        Stream.generate(() ->
                new Background(
                    random.nextDouble(0.1, 1),
                    random.nextDouble(),
                    PhaseProfile.ofRates(
                        random.doubles(PhaseProfile.BIN_COUNT).map(x -> x * x).toArray())))
            .limit(typeCount)
            .toList();
    var kernels = new ArrayList<TriggerKernel>();
    for (int target = 0; target < typeCount; target++) {
      for (int source = ANY_SOURCE; source < typeCount; source++) {
        var binWeights = new double[basis.findBin(basis.getMaxDelay())];
        int firstBin = random.nextInt(binWeights.length - 4);
        for (int bin = firstBin; source != ANY_SOURCE && bin < firstBin + 4; bin++) {
          binWeights[bin] = random.nextDouble(0.15 / typeCount);
        }
        kernels.add(
            new TriggerKernel(
                source,
                target,
                source == ANY_SOURCE ? WHOLE_WINDOW : random.nextInt(WHOLE_WINDOW, INTERVAL_COUNT),
                DelayProfile.of(random.doubles(2, 0, 0.15 / typeCount).toArray(), binWeights),
                Statistics.ofUntested(1)));
      }
    }
    return new HawkesProcess(basis, backgrounds, kernels);
  }
}
