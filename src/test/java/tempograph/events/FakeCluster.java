package tempograph.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Gatherers;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.pool.Shards;
import tempograph.compute.pool.WorkerPool;
import tempograph.io.table.TablePart;

/** Several workers that take turns in this process. A table is cut into parts of a few lines. */
public record FakeCluster(int count, int partLines) implements Cluster {
  @Override
  public String name() {
    return "fake";
  }

  @Override
  public <T> Shards<T> spread(List<T> values) {
    return WorkerPool.on(new CpuDevice(1)).spread(values);
  }

  /** Here each location is the text itself. */
  @Override
  public Shards<TablePart> open(List<String> texts, List<String> columns) {
    var parts = new ArrayList<TablePart>();
    for (String text : texts) {
      String header = text.lines().findFirst().orElseThrow();
      for (List<String> lines :
          text.lines().skip(1).gather(Gatherers.windowFixed(partLines)).toList()) {
        byte[] content = (header + "\n" + String.join("\n", lines)).getBytes(UTF_8);
        parts.add(new TablePart.InMemory("part " + parts.size(), content));
      }
    }
    return spread(parts);
  }

  @Override
  public int longestRound() {
    return 100;
  }

  @Override
  public void close() {}
}
