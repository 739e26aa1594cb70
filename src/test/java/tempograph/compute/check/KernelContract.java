package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import tempograph.compute.Device;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;

/** Every kernel case against the reference. A backend's test extends this and names its device. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class KernelContract {
  private Device device;

  /** Called once. The device is closed after the last case. */
  protected abstract Device openDevice();

  /** The error allowed, relative to an output's largest value. */
  protected abstract double getTolerance();

  @BeforeAll
  final void open() {
    device = openDevice();
  }

  @AfterAll
  final void close() {
    if (device != null) {
      device.close();
    }
  }

  /** {@code -Dcases=TEXT} runs only the cases with that text in their names. */
  @TestFactory
  final Stream<DynamicTest> matchesTheReference() {
    List<KernelCase> cases =
        KernelCases.listAll(device.replicas().getFirst()).stream()
            .filter(kernelCase -> kernelCase.getName().contains(System.getProperty("cases", "")))
            .toList();
    assertThat(cases).as("cases that match -Dcases").isNotEmpty();
    return cases.stream().map(each -> dynamicTest(each.getName(), () -> check(each)));
  }

  @Test
  final void copiesFromAnotherReplica() {
    Backend source = device.replicas().getLast();
    Backend target = device.replicas().getFirst();
    try (DeviceArena sourceArena = source.memory();
        DeviceArena targetArena = target.memory()) {
      Matrix original = sourceArena.allocateMatrix(2, 3);
      Matrix copy = targetArena.allocateMatrix(2, 3);
      float[] values = {1, 2, 3, 4, 5, 6};
      source.write(values, original);
      source.synchronize();
      target.dense().copy(original, copy);
      assertThat(target.read(copy)).containsExactly(values);
    }
  }

  private void check(KernelCase kernelCase) {
    CaseResult result =
        kernelCase.check(device.replicas().getFirst(), new ReferenceBackend(), getTolerance());
    assertThat(result.error())
        .as("%s: %s", result.name(), result.detail())
        .isLessThanOrEqualTo(getTolerance());
  }
}
