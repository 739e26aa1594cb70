package tempograph.events.train.dataset;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Evaluation;
import tempograph.events.Progress;
import tempograph.events.ReadOptions;
import tempograph.events.Split;
import tempograph.events.data.EventFilter;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.Timeline;
import tempograph.events.graph.GraphEstimate;
import tempograph.events.model.FitResult;
import tempograph.events.model.ModelComponents;
import tempograph.events.train.Checkpointer;

/** A log that is windowed and split for training, in this process or on a cluster. */
public interface TrainingSet {
  /**
   * The statistics of the log before training. Sequence counts include empty sequences.
   *
   * @param nonEmptyCount the number of sequences with events
   * @param markHash a hash of the training split's marks, which the fingerprint excludes
   */
  record DatasetSummary(
      List<String> types,
      ReadOptions readOptions,
      PreprocessingConfig preprocessing,
      Split split,
      long fingerprint,
      long markHash,
      long eventCount,
      long nonEmptyCount,
      long trainingCount,
      long validationCount,
      long testCount) {
    public long getSequenceCount() {
      return trainingCount + validationCount + testCount;
    }

    /** The hash is a sum, so that shards can compute it independently. */
    public static long hashMarks(List<EventSequence> sequences) {
      return sequences.stream().mapToLong(sequence -> Arrays.hashCode(sequence.marks())).sum();
    }
  }

  DatasetSummary summarizeDataset();

  /** Further settings that affect the result of training, by name. */
  default Map<String, String> getSettings() {
    return Map.of();
  }

  /** Fits the model and its baselines, and calibrates its expected counts. */
  FitResult<ModelComponents> fit(Progress progress, Checkpointer checkpointer);

  Evaluation evaluateTestSplit(ModelComponents fitted);

  /** When the test split begins, in the log's unit; empty unless the log is split by date. */
  OptionalDouble findTestStart();

  /** Continues the fit on all three splits. */
  ModelComponents refit(ModelComponents fitted, int epochs, Progress progress);

  /**
   * The filter of the training and validation events, and of the test events if {@code
   * includesTest}.
   */
  EventFilter buildFilter(boolean includesTest);

  /** Timelines with about {@code eventCount} events, or all if there are fewer. */
  List<Timeline> sampleTimelines(int eventCount);

  /** {@code tested} is {@code fitted} before any {@link #refit}. */
  GraphEstimate estimateGraph(
      ModelComponents fitted, ModelComponents tested, int epochs, Progress progress);
}
