package tempograph.compute.cuda.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.compute.Precision.FP32;
import static tempograph.compute.Precision.TF32;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.Devices;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;

final class CudaDeviceIT {
  private final List<String> notices = new ArrayList<>();

  @Test
  void autoSelectsAGpuOrReportsTheReason() {
    Devices.Status gpu = Devices.survey().get(1);
    try (Device device = Devices.open("auto", 1, notices::add)) {
      if (gpu.available()) {
        assertThat(device.name()).isEqualTo("cuda:0");
        assertThat(device.precision()).isEqualTo(TF32);
        assertThat(notices).isEmpty();
      } else {
        assertThat(device.name()).isEqualTo("cpu");
        assertThat(notices).containsExactly("Using the CPU: " + gpu.detail() + ".");
      }
    }
  }

  @Test
  void aNamedGpuThatIsMissingIsAnError() {
    assertThatThrownBy(() -> Devices.open("cuda:99", 1, notices::add))
        .isInstanceOf(DeviceUnavailableException.class)
        .hasMessageStartingWith("cuda:99 is not available: ");
    assertThatThrownBy(() -> Devices.open("cuda:-1", 1, notices::add))
        .hasMessageContaining("Choose auto, cpu, cuda, cuda:N");
  }

  @Test
  void severalGpusAreOneDevice() {
    try (Emulator _ = Emulator.assumed()) {
      try (Device all = Devices.open("cuda:all", 1, notices::add);
          Device listed = Devices.openUnverified("cuda:1, cuda:0", 1, FP32, notices::add)) {
        assertThat(all.name()).isEqualTo("cuda:0,1");
        assertThat(all.description()).startsWith("2 x Emulated GPU");
        assertThat(all.replicas()).hasSize(2);
        assertThat(listed.name()).isEqualTo("cuda:1,0");
      }
      assertThatThrownBy(() -> Devices.open("cuda:0,0", 1, notices::add))
          .hasMessageContaining("each GPU must be named once");
      assertThatThrownBy(() -> Devices.open("cuda:0,2", 1, notices::add))
          .hasMessageContaining("the last GPU is cuda:1");
    }
  }

  @Test
  void selectsGpusByUuid() {
    try (Emulator _ = Emulator.assumed()) {
      String second = "MIG-ababab01-abab-abab-abab-abababababab";
      try (Device device =
          Devices.openUnverified("cuda:" + second + ",gpu-ABABAB00", 1, FP32, notices::add)) {
        assertThat(device.name()).isEqualTo("cuda:1,0");
      }
      assertThatThrownBy(() -> Devices.open("cuda:GPU-abab", 1, notices::add))
          .hasMessageContaining("2 GPUs have a UUID that starts with GPU-abab");
      assertThatThrownBy(() -> Devices.open("cuda:GPU-1234", 1, notices::add))
          .hasMessageContaining("no visible GPU has the UUID GPU-1234");
    }
  }

  @Test
  void listsAnOldDriverAsUnavailable() {
    try (Emulator _ = Emulator.assumed().set("driverVersion", 11080);
        Device device = Devices.open("auto", 1, notices::add)) {
      assertThat(device.name()).isEqualTo("cpu");
      assertThat(Devices.survey().get(1).available()).isFalse();
      assertThat(notices).singleElement().asString().contains("driver supports CUDA 11.8");
    }
  }

  @Test
  void allSkipsAnUnsupportedGpu() {
    try (Emulator _ = Emulator.assumed().set("oldDevices", 1);
        Device device = Devices.openUnverified("cuda:all", 1, FP32, notices::add)) {
      assertThat(device.name()).isEqualTo("cuda:1");
      assertThat(notices).singleElement().asString().startsWith("Left out cuda:0: ");
    }
  }

  @Test
  void rejectsGpusWithFailingPeerCopies() {
    try (Emulator _ = Emulator.assumed().set("lostPeerCopies", 1)) {
      assertThatThrownBy(() -> Devices.open("cuda:0,1", 1, notices::add))
          .isInstanceOf(DeviceUnavailableException.class)
          .hasMessageContaining("copies from cuda:0 to cuda:1 arrive wrong");
    }
  }

  @Test
  void rejectsAGpuThatDisagreesWithTheCpu() {
    try (Emulator _ = Emulator.assumed().set("brokenTensorCores", 1)) {
      assertThatThrownBy(() -> Devices.open("auto", 1, notices::add))
          .isInstanceOf(DeviceUnavailableException.class)
          .hasMessageContaining("cuda:0 disagrees with the CPU");
      try (Device isFp32 = Devices.open("cuda:1", 1, FP32, notices::add)) {
        assertThat(isFp32.description()).endsWith("fp32");
      }
    }
  }

  @Test
  void aFailedAllocationLeavesTheBackendUsable() {
    try (Device device = Gpus.open(FP32);
        DeviceArena arena = getBackend(device).memory()) {
      assertThatThrownBy(() -> arena.allocateMatrix(1 << 20, 1 << 20))
          .isInstanceOf(OutOfDeviceMemoryException.class)
          .hasMessage("cuda:0 has no room for 4,194,304 MB more");
      Matrix small = arena.allocateMatrix(1, 2);
      getBackend(device).write(new float[] {1, 2}, small);
      assertThat(getBackend(device).read(small)).containsExactly(1, 2);
    }
  }

  @Test
  void closingFreesEverything() {
    try (Emulator _ = Emulator.assumed().set("memoryLimit", 5 << 20)) {
      for (int round = 0; round < 3; round++) {
        try (Device device = Gpus.open(FP32)) {
          Matrix unclosed = getBackend(device).memory().allocateMatrix(1, 1 << 20);
          getBackend(device).write(new float[] {round}, unclosed.columns(0, 1));
          assertThat(getBackend(device).read(unclosed.columns(0, 1))).containsExactly(round);
        }
      }
    }
  }

  @Test
  void asyncUploadsCompleteInOrder() {
    try (Device device = Gpus.open(FP32);
        DeviceArena arena = getBackend(device).memory()) {
      Backend backend = getBackend(device);
      Matrix upload = arena.allocateMatrix(1, 5000);
      Matrix results = arena.allocateMatrix(50, 1);
      float[] expected = new float[results.rows()];
      float[] values = new float[upload.columns()];
      for (int i = 0; i < expected.length; i++) {
        values[0] = expected[i] = i + 1;
        backend.write(values, upload.columns(0, 1 + 2 * i * i));
        backend.dense().copy(upload.columns(0, 1), results.rows(i, 1));
      }
      assertThat(backend.read(results)).containsExactly(expected);
    }
  }

  @Test
  void backendCanSwitchThreads() {
    try (Device device = Gpus.open(FP32);
        DeviceArena arena = getBackend(device).memory()) {
      Backend backend = getBackend(device);
      Matrix values = arena.allocateMatrix(2, 1);
      Runnable add = () -> backend.dense().addRows(values.rows(0, 1), values.rows(1, 1));
      List<Runnable> calls =
          List.of(
              () -> backend.write(new float[] {1, 10}, values),
              () -> arena.replay("add", add),
              () -> arena.replay("add", add),
              () -> arena.replay("add", add),
              () -> assertThat(backend.read(values)).containsExactly(1, 13),
              arena::close);
      calls.forEach(
          call -> CompletableFuture.runAsync(call, task -> new Thread(task).start()).join());
    }
  }

  @Test
  void capturedGraphStaysValidAfterScratchGrows() {
    try (Device device = Gpus.open(FP32);
        DeviceArena arena = getBackend(device).memory()) {
      Backend backend = getBackend(device);
      Matrix ones = arena.allocateMatrix(4096, 2);
      Matrix sum = arena.allocateMatrix(1, 2);
      backend.write(new float[] {1, 1}, sum);
      backend.dense().copy(sum, ones);
      for (int round = 0; round < 4; round++) {
        arena.replay("sum", () -> backend.dense().addRows(ones, sum));
        // Reading a strided view takes scratch.
        assertThat(backend.read(ones.firstRows(4 << (3 * round)).columns(0, 1))).containsOnly(1);
      }
      assertThat(backend.read(sum)).containsOnly(1 + 4 * 4096);
    }
  }

  @Test
  void copiesBetweenTwoGpus() {
    try (Device device = Gpus.openTwo(FP32);
        DeviceArena targetArena = device.replicas().getFirst().memory();
        DeviceArena sourceArena = device.replicas().getLast().memory()) {
      Matrix source = sourceArena.allocateMatrix(2, 3);
      Matrix target = targetArena.allocateMatrix(4, 2);
      device.replicas().getLast().write(new float[] {1, 2, 3, 4, 5, 6}, source);
      device.replicas().getLast().synchronize();
      getBackend(device).dense().copy(source.columns(1, 2), target);
      assertThat(getBackend(device).read(target)).containsExactly(2, 3, 5, 6, 2, 3, 5, 6);
    }
  }

  @Test
  void paddingIsSmallAndMakesShapesRecur() {
    try (Device device = Gpus.open(FP32)) {
      var sizes = new HashSet<Integer>();
      for (int stepCount = 1; stepCount < 100_000; stepCount += 7) {
        int slotCount = getBackend(device).countPaddedSlots(stepCount);
        assertThat(slotCount)
            .isBetween(stepCount, Math.max(256, stepCount + Math.max(31, stepCount / 16)));
        sizes.add(slotCount);
      }
      assertThat(sizes).hasSizeLessThan(140);
    }
  }

  private static Backend getBackend(Device device) {
    return device.replicas().getFirst();
  }
}
