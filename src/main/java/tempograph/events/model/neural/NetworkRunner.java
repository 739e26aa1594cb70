package tempograph.events.model.neural;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.HazardPlan;
import tempograph.events.model.Hazards;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.Likelihood;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.neural.NetworkModule.Stage;
import tempograph.parallel.ParallelLoop;

/**
 * A network on a device. Only {@link #traceHazards} reads the wait distributions back to the host.
 */
public class NetworkRunner implements InferenceSession {
  /** Converts the per-node hazards of a step to per-type hazards. */
  public interface HazardAdapter {
    Hazards toTypeHazards(Hazards nodeHazards, float[] headOutputs);
  }

  public interface StateObserver {
    /** {@code states} is a node matrix, and {@code slot} that of the step in it. */
    void observeStep(int sequence, int step, float[] states, int slot);
  }

  private final DataParallelModel replicas;
  protected final Architecture architecture;
  private final int hostThreadCount;

  /** The host threads that process the sequences of one replica's pass. */
  private final int threadsPerReplica;

  protected NetworkRunner(Device device, NetworkWeights network) {
    replicas = new DataParallelModel(device, network);
    architecture = network.architecture();
    hostThreadCount = device.hostThreads();
    threadsPerReplica = Math.max(1, hostThreadCount / device.replicas().size());
  }

  public int getHostThreadCount() {
    return hostThreadCount;
  }

  /** The replicas that this session runs. Training updates their weights in place. */
  public DataParallelModel getReplicas() {
    return replicas;
  }

  @Override
  public double computeLogLikelihood(List<EventSequence> sequences) {
    return Likelihood.computeFromTrace(this, architecture.typeCount(), sequences);
  }

  @Override
  public void traceHazards(List<EventSequence> sequences, Observer observer) {
    traceSteps(sequences, NetworkModule::createTrackerFactory, observer::observeStep);
  }

  /** As {@link #traceHazards}, with a new tracker for each chunk of a sequence. */
  public final <T extends StepTracker> void traceSteps(
      List<EventSequence> sequences,
      Function<NetworkModule, Supplier<T>> trackerFactory,
      StepTracker.Observer<T> observer) {
    runChunks(
        sequences,
        Stage.DISTRIBUTIONS,
        (round, pass) -> {
          DecoderOutputs outputs = pass.readOutputs();
          float[] edges = pass.readEdges();
          Supplier<T> trackers = trackerFactory.apply(pass.module());
          ParallelLoop.runTasks(
              threadsPerReplica,
              pass.sequences().size(),
              index -> {
                int shift = getStepOffset(sequences, round, pass, index);
                T tracker = trackers.get();
                pass.traceSequence(
                    index,
                    outputs,
                    edges,
                    tracker,
                    step -> observer.observeStep(pass.getKey(index), shift + step, tracker));
              });
        });
  }

  /**
   * Implements {@link #evaluateHazards} with the backend's kernels, which require mixture
   * distributions.
   */
  protected final void evaluateMixtures(
      List<EventSequence> sequences, HazardPlan plan, HazardAdapter adapter, Observer observer) {
    runChunks(
        sequences,
        Stage.DISTRIBUTIONS,
        (round, pass) -> {
          var hazards = new EvaluatedHazards(pass, plan);
          ParallelLoop.runTasks(
              threadsPerReplica,
              pass.sequences().size(),
              index -> {
                int offset = getStepOffset(sequences, round, pass, index);
                hazards.visitSteps(
                    index,
                    adapter,
                    (ofStep, step) ->
                        observer.observeStep(pass.getKey(index), offset + step, ofStep));
              });
        });
  }

  /** Gives {@code observer} the hidden states of each scored step, from several threads. */
  public final void traceStates(List<EventSequence> sequences, StateObserver observer) {
    runChunks(
        sequences,
        Stage.DISTRIBUTIONS,
        (round, pass) -> {
          float[] states = pass.readStates();
          for (int index = 0; index < pass.sequences().size(); index++) {
            EventSequence chunk = pass.sequences().get(index);
            int offset = getStepOffset(sequences, round, pass, index);
            for (int step = chunk.contextCount();
                step < SequenceChunker.getEndStep(chunk, architecture);
                step++) {
              observer.observeStep(
                  pass.getKey(index), offset + step, states, pass.packing().slot(step, index));
            }
          }
        });
  }

  /** The step of the whole sequence, minus the same step of its chunk in {@code round}. */
  private int getStepOffset(List<EventSequence> sequences, int round, ForwardPass pass, int index) {
    return sequences.get(pass.getKey(index)).contextCount()
        + round * architecture.options().chunkLength()
        - pass.sequences().get(index).contextCount();
  }

  @Override
  public List<SampledEvents> sampleEvents(
      List<EventSequence> histories, List<SamplingRule> rules, MarkSource marks, long eventLimit) {
    Map<EventSequence, EventSequence> lastChunks = new HashMap<>();
    List<BatchItem> items = new ArrayList<>();
    for (EventSequence history : histories) {
      items.add(
          new BatchItem(
              lastChunks.computeIfAbsent(
                  history, _ -> SequenceChunker.splitSequence(history, architecture).getLast()),
              items.size()));
    }
    List<SampledEvents> results = Stream.generate(SampledEvents::new).limit(items.size()).toList();
    var job = new Generator.Job(rules, marks, results, eventLimit, new AtomicBoolean());
    replicas.runPartitions(
        items, (replica, partition) -> Generator.generateEvents(replica, partition, job));
    return results;
  }

  /** Runs the first chunk of every sequence, then the second chunk of each, and so on. */
  protected final void runChunks(
      List<EventSequence> sequences, Stage lastStage, BiConsumer<Integer, ForwardPass> visitor) {
    List<List<BatchItem>> rounds = new ArrayList<>();
    for (int index = 0; index < sequences.size(); index++) {
      List<EventSequence> chunks =
          SequenceChunker.splitSequence(sequences.get(index), architecture);
      for (int round = 0; round < chunks.size(); round++) {
        if (round == rounds.size()) {
          rounds.add(new ArrayList<>());
        }
        rounds.get(round).add(new BatchItem(chunks.get(round), index));
      }
    }
    for (int index = 0; index < rounds.size(); index++) {
      int round = index;
      replicas.runPartitions(
          rounds.get(round),
          (replica, partition) ->
              replica.runForward(partition, lastStage, pass -> visitor.accept(round, pass)));
    }
  }

  @Override
  public void close() {
    replicas.close();
  }
}
