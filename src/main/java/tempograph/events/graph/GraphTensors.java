package tempograph.events.graph;

import java.util.Arrays;
import java.util.BitSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import tempograph.events.model.ModelReader;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.ModelWriter;

/** The tensors of a {@link GraphEstimate} in the model file. */
public final class GraphTensors {
  private static final String GRAPH = "graph";
  private static final String STRENGTH = "graph.strength";
  private static final String EVIDENCE = "graph.evidence";
  private static final String SIGNIFICANT = "graph.significant";
  private static final String DELAY_EDGES = "graph.delay_edges";
  private static final String DELAY_QUANTILES = "graph.delay_quantiles";
  private static final String SENDER_FRACTIONS = "graph.sender_fractions";

  private GraphTensors() {}

  public static void write(GraphEstimate graph, int typeCount, ModelWriter writer) {
    int[] shape = {graph.intervalCount(), typeCount, typeCount};
    writer.putTensor(GRAPH, graph.probabilities(), shape);
    EdgeStatistics statistics = graph.statistics();
    if (statistics != null) {
      float[] significant = new float[graph.probabilities().length];
      statistics.significant().stream().forEach(edge -> significant[edge] = 1);
      writer.putTensor(STRENGTH, statistics.strength(), shape);
      writer.putTensor(EVIDENCE, statistics.evidence(), shape);
      writer.putTensor(SIGNIFICANT, significant, shape);
      double[] fractions = statistics.senderFractions();
      if (Arrays.stream(fractions).anyMatch(fraction -> fraction != 1.0 / graph.intervalCount())) {
        writer.putTensor(SENDER_FRACTIONS, fractions, graph.intervalCount(), typeCount);
      }
      writeDelays(statistics.delays(), writer);
    }
  }

  private static void writeDelays(SortedMap<Integer, DelayQuantiles> delays, ModelWriter writer) {
    if (!delays.isEmpty()) {
      writer.putTensor(
          DELAY_EDGES, delays.keySet().stream().mapToDouble(edge -> edge).toArray(), delays.size());
      double[] quantiles =
          delays.values().stream()
              .flatMap(table -> table.values().stream())
              .mapToDouble(delay -> delay)
              .toArray();
      writer.putTensor(DELAY_QUANTILES, quantiles, delays.size(), DelayQuantiles.COUNT);
    }
  }

  private static SortedMap<Integer, DelayQuantiles> readDelays(ModelReader reader) {
    var delays = new TreeMap<Integer, DelayQuantiles>();
    if (reader.hasTensor(DELAY_EDGES)) {
      int count = reader.getTensorSize(DELAY_EDGES);
      double[] edges = reader.readDoubles(DELAY_EDGES, count);
      double[] quantiles = reader.readDoubles(DELAY_QUANTILES, count, DelayQuantiles.COUNT);
      for (int index = 0; index < count; index++) {
        int from = index * DelayQuantiles.COUNT;
        delays.put(
            (int) edges[index],
            new DelayQuantiles(
                Arrays.stream(quantiles, from, from + DelayQuantiles.COUNT).boxed().toList()));
      }
    }
    return delays;
  }

  /** A file without the tensor gives all intervals the same weight. */
  private static double[] readSenderFractions(ModelReader reader) {
    ModelSpec spec = reader.spec();
    if (reader.hasTensor(SENDER_FRACTIONS)) {
      return reader.readDoubles(SENDER_FRACTIONS, spec.intervalCount(), spec.typeCount());
    }
    var fractions = new double[spec.intervalCount() * spec.typeCount()];
    Arrays.fill(fractions, 1.0 / spec.intervalCount());
    return fractions;
  }

  public static GraphEstimate read(ModelReader reader) {
    ModelSpec spec = reader.spec();
    int[] shape = {spec.intervalCount(), spec.typeCount(), spec.typeCount()};
    EdgeStatistics statistics = null;
    if (reader.hasTensor(STRENGTH)) {
      float[] flags = reader.readFloats(SIGNIFICANT, shape);
      var significant = new BitSet();
      IntStream.range(0, flags.length).filter(edge -> flags[edge] != 0).forEach(significant::set);
      statistics =
          new EdgeStatistics(
              reader.readDoubles(STRENGTH, shape),
              reader.readDoubles(EVIDENCE, shape),
              significant,
              readDelays(reader),
              readSenderFractions(reader));
    }
    return new GraphEstimate(spec.intervalCount(), reader.readDoubles(GRAPH, shape), statistics);
  }
}
