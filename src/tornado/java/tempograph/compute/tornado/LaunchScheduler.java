package tempograph.compute.tornado;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tempograph.compute.kernel.dense.DeviceBuffer;

/**
 * Assigns each instruction to the earliest phase that preserves the sequential result. A phase is
 * one launch, in which every work group executes the instructions with a barrier after each. So
 * dependent instructions can share a phase if each group reads only what it wrote itself: a chain
 * of layers over the same rows is one launch.
 */
final class LaunchScheduler {
  private record Use(MatrixAccess access, int phase) {}

  private final List<List<Instruction>> phases = new ArrayList<>();
  private final Map<DeviceBuffer, List<Use>> uses = new HashMap<>();

  /** Adds {@code instructions} to one phase. Together, they make {@code accesses}. */
  void add(List<Instruction> instructions, Collection<MatrixAccess> accesses) {
    int phase = 0;
    for (MatrixAccess access : accesses) {
      for (Use earlier : getUses(access)) {
        if (earlier.phase >= phase && earlier.access.conflictsWith(access)) {
          phase = earlier.phase + (earlier.access.hasSamePartitionAs(access) ? 0 : 1);
        }
      }
    }
    if (phase == phases.size()) {
      phases.add(new ArrayList<>());
    }
    phases.get(phase).addAll(instructions);
    for (MatrixAccess access : accesses) {
      getUses(access).add(new Use(access, phase));
    }
  }

  private List<Use> getUses(MatrixAccess access) {
    return uses.computeIfAbsent(access.matrix().buffer(), _ -> new ArrayList<>());
  }

  List<List<Instruction>> getPhases() {
    return phases;
  }
}
