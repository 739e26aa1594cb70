package tempograph.events.model.transformer;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.ForwardPass;
import tempograph.events.model.neural.StepRunner;
import tempograph.math.LogSpaceMath;

/**
 * Runs THP one event at a time. The keys and values of each history's latest steps stay on the
 * host.
 */
final class CachingStepRunner implements StepRunner {
  /** The heap budget of the caches, in floats. */
  private static final int MAX_CACHED_FLOATS = 1 << 23;

  private final TransformerModule module;
  private final int hiddenSize;

  /**
   * For each layer and history, the projections of its latest steps. Histories share their arrays.
   */
  private final List<Map<Integer, Deque<float[]>>> caches =
      Stream.<Map<Integer, Deque<float[]>>>generate(HashMap::new).limit(Thp.LAYER_COUNT).toList();

  CachingStepRunner(TransformerModule module) {
    this.module = module;
    hiddenSize = module.architecture.hiddenSize();
  }

  @Override
  public int getMaxHistoryCount() {
    return Math.ceilDiv(MAX_CACHED_FLOATS, Thp.LAYER_COUNT * Thp.SPAN * 3 * hiddenSize);
  }

  @Override
  public void startHistories(List<HistoryTable.Start> starts, ForwardPass pass) {
    for (int layer = 0; layer < Thp.LAYER_COUNT; layer++) {
      float[] projections =
          module.backend.read(
              ((TransformerActivations) pass.activations()).layers.get(layer).projections());
      Map<Integer, List<float[]>> bySequence = new HashMap<>();
      for (HistoryTable.Start start : starts) {
        List<float[]> steps =
            bySequence.computeIfAbsent(
                start.sequence(),
                sequence -> {
                  int stepCount = pass.sequences().get(sequence).getStepCount();
                  return IntStream.range(Math.max(stepCount - Thp.SPAN, 0), stepCount)
                      .mapToObj(step -> copyRow(projections, pass.packing().slot(step, sequence)))
                      .toList();
                });
        caches.get(layer).put(start.history(), new ArrayDeque<>(steps));
      }
    }
  }

  @Override
  public void runStep(int[] histories, double[] times, BatchStep step, Activations activations) {
    var pass = (TransformerActivations) activations;
    module.loadTimeEncodings(times, step.of(pass.timeEncodings));
    module.runRows(
        pass,
        step::of,
        (buffers, layer) -> {
          float[] projections = module.backend.read(buffers.projections());
          float[] attended = new float[histories.length * hiddenSize];
          for (int row = 0; row < histories.length; row++) {
            Deque<float[]> cache = Objects.requireNonNull(caches.get(layer).get(histories[row]));
            if (cache.size() == Thp.SPAN) {
              cache.removeFirst();
            }
            cache.addLast(copyRow(projections, row));
            attendLatest(cache, attended, row * hiddenSize);
          }
          module.backend.write(attended, buffers.attended());
        });
  }

  private float[] copyRow(float[] projections, int row) {
    return Arrays.copyOfRange(projections, row * 3 * hiddenSize, (row + 1) * 3 * hiddenSize);
  }

  /** {@link TransformerKernels#attend} for the last step of {@code cache}, added to {@code out}. */
  private void attendLatest(Deque<float[]> cache, float[] out, int offset) {
    int headSize = hiddenSize / Thp.getHeadCount(hiddenSize);
    float[] query = cache.getLast();
    float[] scores = new float[cache.size()];
    for (int first = 0; first < hiddenSize; first += headSize) {
      int index = 0;
      for (float[] projections : cache) {
        float score = 0;
        for (int channel = first; channel < first + headSize; channel++) {
          score += query[channel] * projections[hiddenSize + channel];
        }
        scores[index++] = score / (float) Math.sqrt(headSize);
      }
      double[] weights = LogSpaceMath.softmax(scores, 0, scores.length);
      index = 0;
      for (float[] projections : cache) {
        float weight = (float) weights[index++];
        for (int channel = first; channel < first + headSize; channel++) {
          out[offset + channel] += weight * projections[2 * hiddenSize + channel];
        }
      }
    }
  }
}
