package tempograph.compute.cuda.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks the ptxas reports of the kernel build. */
final class RegistersIT {
  private static final Pattern FRAME =
      Pattern.compile("for '(sm_\\d+)'\\n.*properties for (\\w+)\\n\\s*(\\d+) bytes stack frame");

  /** Spills, and arrays that did not stay in registers, both take a stack frame. */
  @Test
  void noKernelUsesLocalMemory() throws IOException {
    assumeTrue(KernelModuleCache.areBuilt(), "This needs nvcc");
    try (Stream<Path> files = Files.list(Path.of("kernels"))) {
      for (Path source : files.filter(file -> file.toString().endsWith(".cu")).toList()) {
        String report = source.getFileName().toString().replace(".cu", ".txt");
        List<MatchResult> frames =
            FRAME.matcher(Files.readString(Path.of("target/ptxas", report))).results().toList();
        assertThat(frames)
            .as(report)
            .extracting(frame -> frame.group(1))
            .contains("sm_80", "sm_90");
        assertThat(frames)
            .filteredOn(frame -> !frame.group(3).equals("0"))
            .extracting(frame -> frame.group(2) + " on " + frame.group(1))
            .isEmpty();
      }
    }
  }
}
