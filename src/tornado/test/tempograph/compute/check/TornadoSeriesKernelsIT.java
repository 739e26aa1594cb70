package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.tornado.TornadoTestDevices;

final class TornadoSeriesKernelsIT {
  @Test
  void everyCaseMatchesTheCpu() {
    for (Device device :
        List.of(TornadoTestDevices.openDefault(), TornadoTestDevices.openWithLanes())) {
      assertThat(DeviceCheck.runSeries(device, VariationalCases.listAll()))
          .hasSameSizeAs(VariationalCases.listAll())
          .filteredOn(result -> !result.passed())
          .isEmpty();
    }
  }
}
