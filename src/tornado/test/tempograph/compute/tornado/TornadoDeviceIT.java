package tempograph.compute.tornado;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;

final class TornadoDeviceIT {
  private final TornadoBackend backend =
      (TornadoBackend) TornadoTestDevices.openDefault().replicas().getFirst();

  @Test
  void transfersMatricesLargerThanTheStagingBuffers() {
    Random random = new Random(1);
    try (DeviceArena arena = backend.memory()) {
      for (Matrix matrix :
          List.of(
              arena
                  .allocateMatrix(2, ExecutionPlan.STAGING_SIZE + 9)
                  .columns(1, ExecutionPlan.STAGING_SIZE + 5),
              arena.allocateMatrix(ExecutionPlan.STAGING_SIZE / 2, 7).columns(2, 3),
              arena.allocateMatrix(1, ExecutionPlan.STAGING_SIZE / 10))) {
        float[] values = new float[(int) matrix.size()];
        for (int index = 0; index < values.length; index++) {
          values[index] = random.nextFloat();
        }
        backend.write(values, matrix);
        assertThat(Arrays.mismatch(backend.read(matrix), values)).isEqualTo(-1);
      }
    }
  }

  @Test
  void aFailedAllocationLeavesTheBackendUsable() {
    try (DeviceArena arena = backend.memory()) {
      Matrix matrix = arena.allocateMatrix(1, 2);
      backend.write(new float[] {1, 2}, matrix);
      assertThatThrownBy(() -> arena.allocateMatrix(1 << 20, 1 << 20))
          .isInstanceOf(OutOfDeviceMemoryException.class);
      assertThat(backend.read(matrix)).containsExactly(1, 2);
    }
  }

  @Test
  void rejectsAnUnknownOpcode() {
    TornadoDeviceConfig defaults = TornadoTestDevices.getDefaultConfig();
    var config = new TornadoDeviceConfig(defaults.name(), defaults.device(), 1, 1, 1 << 26, true);
    int opcodeCount = EventProgram.PROGRAM.opcodeCount();
    try (CommandQueue queue = new WorkGroupScheduler(config).queue) {
      for (int opcode : new int[] {-1, opcodeCount}) {
        assertThatThrownBy(() -> queue.add(Instruction.partitionEvenly(opcode, 1, 1)))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessage("Opcode %d is not in [0, %d)", opcode, opcodeCount);
      }
    }
  }

  @Test
  void theEventProgramHasNoDoubles() throws IOException {
    try (DeviceArena arena = backend.memory()) {
      backend.read(arena.allocateMatrix(1, 1));
    }
    assertThat(Files.readString(TornadoTestDevices.SOURCES).split("__kernel"))
        .filteredOn(kernel -> kernel.contains("float8"))
        .isNotEmpty()
        .noneMatch(kernel -> kernel.contains("double"));
  }
}
