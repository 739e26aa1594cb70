package tempograph.series.vbnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.tornado.TornadoTestDevices;

final class TornadoSeriesIT {
  abstract static class Fits extends SeriesFixtureContract {
    /** More fits than work groups, and fewer as they converge, so both partitionings are used. */
    @Test
    void manyFitsAtOnceMatchTheCpuAndRepeat() {
      Random random = new Random(1);
      List<List<Integer>> segments = List.of(List.of(4, 0, 2), List.of(1, 3));
      List<FitProblem> problems = new ArrayList<>();
      for (int fit = 0; fit < 20; fit++) {
        FitProblem problem = FitProblem.of(Panels.chain(random, 60 + 3 * fit, 5, 0.05 * fit), 6);
        problems.add(fit % 2 == 0 ? problem : problem.withSegments(segments));
      }
      problems.add(FitProblem.of(Panels.chain(random, 300, 40, 0.4), 3));
      try (Device cpu = new CpuDevice(1)) {
        List<Posterior> expected = VbNar.fit(cpu, problems);
        List<Posterior> fits = VbNar.fit(open(), problems);
        for (int fit = 0; fit < fits.size(); fit++) {
          assertThat(Panels.numbers(fits.get(fit)))
              .containsExactly(Panels.numbers(expected.get(fit)), within(1e-7));
        }
        assertThat(Panels.numbers(VbNar.fit(open(), problems.getFirst())))
            .containsExactly(Panels.numbers(fits.getFirst()));
      }
    }
  }

  @Test
  void rejectsADeviceWithoutDoubles() {
    FitProblem problem = FitProblem.of(Panels.chain(new Random(1), 40, 3, 0.4), 2);
    try (Device device = TornadoTestDevices.openWithoutDoubles()) {
      assertThatThrownBy(() -> VbNar.fit(device, problem))
          .isInstanceOf(DeviceUnavailableException.class)
          .hasMessageContaining("has no double precision");
    }
  }

  @Nested
  final class DefaultConfig extends Fits {
    @Override
    Device open() {
      return TornadoTestDevices.openDefault();
    }
  }

  @Nested
  final class WithLanes extends Fits {
    @Override
    Device open() {
      return TornadoTestDevices.openWithLanes();
    }
  }
}
