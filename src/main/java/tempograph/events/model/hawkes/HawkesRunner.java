package tempograph.events.model.hawkes;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.ParentAttributor;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.SparseSession;
import tempograph.events.model.WindowPeriod;
import tempograph.events.model.hawkes.BranchingSampler.Condition;
import tempograph.events.model.hawkes.SourceHistory.Parent;
import tempograph.math.ArrayMath;
import tempograph.parallel.ParallelLoop;

/** Runs a Hawkes process on the host's threads. An event costs too little to send to a GPU. */
final class HawkesRunner implements SparseSession {
  /** A sequence equals only one with the same arrays. */
  private record ConditionKey(EventSequence history, double from, double until, double maxWait) {}

  private final KernelIndex kernels;
  private final BranchingSampler sampler;
  private final int threadCount;

  HawkesRunner(HawkesProcess process, int threadCount) {
    kernels = new KernelIndex(process);
    sampler = new BranchingSampler(kernels);
    this.threadCount = threadCount;
  }

  @Override
  public double computeLogLikelihood(List<EventSequence> sequences) {
    return ParallelLoop.mapTasks(
            threadCount,
            sequences.size(),
            index -> {
              StepScores scores = SequenceScorer.scoreSteps(kernels, sequences.get(index));
              return sequences.get(index).weight()
                  * (ArrayMath.sum(scores.logRates()) - ArrayMath.sum(scores.cumulativeHazards()));
            })
        .stream()
        .mapToDouble(Double::doubleValue)
        .sum();
  }

  @Override
  public List<StepScores> scoreSteps(List<EventSequence> sequences) {
    return ParallelLoop.mapTasks(
        threadCount,
        sequences.size(),
        index -> SequenceScorer.scoreSteps(kernels, sequences.get(index)));
  }

  @Override
  public double[][] computeExpectedCounts(
      List<EventSequence> sequences, WindowPeriod period, int partCount) {
    return ExpectedCounts.compute(kernels, sequences, period, partCount);
  }

  @Override
  public void traceHazards(List<EventSequence> sequences, Observer observer) {
    ParallelLoop.runTasks(
        threadCount,
        sequences.size(),
        index -> {
          EventSequence sequence = sequences.get(index);
          var intensity = new HawkesIntensity(kernels, sequence);
          for (int step = sequence.contextCount(); step < sequence.getStepCount(); step++) {
            observer.observeStep(index, step, intensity.moveToStep(step));
          }
        });
  }

  @Override
  public List<SampledEvents> sampleEvents(
      List<EventSequence> histories, List<SamplingRule> rules, MarkSource marks, long eventLimit) {
    Map<ConditionKey, Condition> conditions = new ConcurrentHashMap<>();
    var limitExceeded = new AtomicBoolean();
    return ParallelLoop.mapTasks(
        threadCount,
        rules.size(),
        index -> {
          EventSequence history = histories.get(index);
          SamplingRule rule = rules.get(index);
          long limit = limitExceeded.get() ? 0 : eventLimit;
          SampledEvents events;
          if (rule.nonEmpty()) {
            Condition condition =
                conditions.computeIfAbsent(
                    new ConditionKey(history, rule.from(), rule.until(), rule.maxWait()),
                    _ -> sampler.computeCondition(history, rule));
            events = sampler.sampleNonEmpty(history, rule, condition, limit);
          } else {
            events = sampler.sampleEvents(history, rule, limit);
          }
          if (events.getCount() > eventLimit) {
            limitExceeded.set(true);
          }
          return events;
        });
  }

  /** As {@link ParentAttributor#attributeEvents}. */
  void attributeEvents(List<EventSequence> sequences, ParentAttributor.Sink sink) {
    ParallelLoop.runTasks(
        threadCount,
        sequences.size(),
        index -> {
          EventSequence sequence = sequences.get(index);
          var history = new SequenceHistory(kernels);
          for (int event = 0; event < sequence.getEventCount(); event++) {
            history.addEvent(sequence, event);
            if (event >= sequence.contextCount()) {
              int type = sequence.types()[event];
              double time = sequence.times()[event];
              Parent parent = history.findLikeliestParent(type, time);
              double share = Math.min(parent.rate() / history.computeRate(type, time), 1);
              sink.acceptParent(index, event, parent.index(), share);
            }
          }
        });
  }

  @Override
  public void close() {
    // It holds no resources.
  }
}
