package tempograph.compute.check;

import java.util.Locale;
import java.util.function.Consumer;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;

/** Seeded inputs and kernel calls that give the same named outputs on every backend. */
public final class KernelCase {
  private final String name;
  private final BufferLayout layout;
  private final Consumer<KernelCaseRun> calls;

  KernelCase(String description, BufferLayout layout, Consumer<KernelCaseRun> calls) {
    this.name = (description + ", " + layout).toLowerCase(Locale.ROOT);
    this.layout = layout;
    this.calls = calls;
  }

  /** Starts with the kernel's family. It also seeds the inputs. */
  public String getName() {
    return name;
  }

  /** Runs this case on both backends, and compares {@code backend} with {@code reference}. */
  public CaseResult check(Backend backend, Backend reference, double tolerance) {
    return run(backend).compareWith(run(reference), name, tolerance);
  }

  KernelOutputs run(Backend backend) {
    try (DeviceArena arena = backend.memory()) {
      KernelCaseRun run = new KernelCaseRun(backend, arena, layout, name.hashCode());
      calls.accept(run);
      return run.collectOutputs();
    }
  }
}
