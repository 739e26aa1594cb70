package tempograph.events.model.hawkes;

import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tempograph.compute.kernel.inference.EventSampler;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.ConditionalHazards;
import tempograph.events.model.Hazards;
import tempograph.events.model.SampledEvents;
import tempograph.math.ArrayMath;
import tempograph.math.CounterRng;

/**
 * Samples a Hawkes process exactly, as background events and their descendants. An event's cost
 * grows only with the logarithm of the number of types. It is thread-safe.
 */
final class BranchingSampler {
  /** A less probable condition of non-emptiness is sampled by inversion, and not by rejection. */
  private static final double MIN_REJECTION_PROBABILITY = 0.05;

  /** The hazards after a history, and the probability of an event within a rule's horizon. */
  record Condition(Hazards hazards, double probability) {}

  private record Event(double time, int type) {}

  private final KernelIndex kernels;
  private final TimeBasis basis;

  /** By type, and summed over the types before it: the maximum of the background's rate. */
  private final double[] maxRates;

  private final double[] cumulativeMaxRates;

  /** By source plus 1, over its outgoing kernels. */
  private final double[][] cumulativeOffspring;

  BranchingSampler(KernelIndex kernels) {
    this.kernels = kernels;
    basis = kernels.basis;
    double[] peaks =
        kernels.profiles.stream()
            .mapToDouble(profile ->
                IntStream.range(0, PhaseProfile.BIN_COUNT)
                    .mapToDouble(profile::getRate)
                    .max()
                    .orElseThrow())
            .toArray();
    maxRates = new double[kernels.getTypeCount()];
    Arrays.setAll(
        maxRates,
        type ->
            kernels.backgrounds.get(type).constantRate()
                + kernels.backgrounds.get(type).cyclicRate() * peaks[kernels.profileIndices[type]]);
    cumulativeMaxRates = ArrayMath.computePrefixSums(maxRates);
    cumulativeOffspring =
        IntStream.range(ANY_SOURCE, kernels.getTypeCount())
            .mapToObj(source ->
                Arrays.stream(kernels.getOutgoing(source))
                    .mapToDouble(kernel -> kernel.offspring().sumWeights())
                    .toArray())
            .map(ArrayMath::computePrefixSums)
            .toArray(double[][]::new);
  }

  private static double getOrigin(EventSequence history, SamplingRule rule) {
    return Math.max(history.start(history.getEventCount()), rule.from());
  }

  /** The result does not depend on the key of {@code rule}. */
  Condition computeCondition(EventSequence history, SamplingRule rule) {
    int step = history.getEventCount();
    double origin = getOrigin(history, rule);
    Hazards hazards =
        ConditionalHazards.conditionOnNoEvent(
            origin - history.start(step),
            new HawkesIntensity(kernels, history).moveToStep(step),
            kernels.getTypeCount());
    var byType = new double[kernels.getTypeCount()];
    hazards.computeCumulativeHazards(
        rule.maxWait() > 0 ? rule.maxWait() : Math.max(rule.until() - origin, 0), byType);
    return new Condition(hazards, -Math.expm1(-ArrayMath.sum(byType)));
  }

  /** Samples without the condition {@link SamplingRule#nonEmpty}. */
  SampledEvents sampleEvents(EventSequence history, SamplingRule rule, long eventLimit) {
    var run = new Run(rule, rule.key(), getOrigin(history, rule));
    run.addHistory(history);
    return run.sampleRemainder(eventLimit);
  }

  SampledEvents sampleNonEmpty(
      EventSequence history, SamplingRule rule, Condition condition, long eventLimit) {
    double origin = getOrigin(history, rule);
    if (origin >= rule.until()) {
      return new SampledEvents();
    }
    SampledEvents events = new SampledEvents();
    if (condition.probability >= MIN_REJECTION_PROBABILITY) {
      for (long attempt = 0; events.getCount() == 0; attempt++) {
        var run = new Run(rule, CounterRng.bits(rule.key(), attempt), origin);
        run.addHistory(history);
        events = run.sampleRemainder(eventLimit);
      }
    } else {
      var first = new EventSampler(rule, kernels.getTypeCount());
      int type = first.sampleEvent(condition.hazards, origin);
      if (type != EventSequence.NO_EVENT) {
        var run = new Run(rule, CounterRng.bits(~rule.key(), 0), first.getTime());
        run.addHistory(history);
        run.emitEvent(first.getTime(), type);
        events = run.sampleRemainder(eventLimit);
      }
    }
    events.setProbability(condition.probability);
    return events;
  }

  /** One continuation. Offspring before its start are discarded, which conditions on silence. */
  private final class Run {
    private final SamplingRule rule;
    private final SplittableRandom random;
    private final PriorityQueue<Event> scheduled =
        new PriorityQueue<>(Comparator.comparingDouble(Event::time));
    private final SampledEvents events = new SampledEvents();
    private double now;

    Run(SamplingRule rule, long key, double start) {
      this.rule = rule;
      random = new SplittableRandom(CounterRng.bits(key, -1));
      now = start;
    }

    void addHistory(EventSequence history) {
      for (int step = 0; step < history.getStepCount(); step++) {
        if (history.getFiredType(step) != EventSequence.NO_EVENT) {
          scheduleOffspring(history.getFiredType(step), history.start(step));
          scheduleOffspring(ANY_SOURCE, history.start(step));
        }
      }
    }

    void emitEvent(double time, int type) {
      now = time;
      events.add(time, type);
      scheduleOffspring(type, time);
      scheduleOffspring(ANY_SOURCE, time);
    }

    /** The points of a unit Poisson process on the kernels' total weight select the kernels. */
    private void scheduleOffspring(int source, double time) {
      double[] cumulative = cumulativeOffspring[source + 1];
      double total = cumulative.length == 0 ? 0 : cumulative[cumulative.length - 1];
      for (double point = random.nextExponential();
          point < total;
          point += random.nextExponential()) {
        TriggerKernel kernel =
            kernels.getOutgoing(source)[ArrayMath.findFirstAbove(cumulative, point)];
        double childTime = time + kernel.offspring().sampleDelay(basis, random);
        if (childTime >= now && kernel.appliesTo(basis.findInterval(time))) {
          scheduled.add(new Event(childTime, kernel.target()));
        }
      }
    }

    /** Background events come from thinning a process with the maximum rates. */
    SampledEvents sampleRemainder(long eventLimit) {
      double totalRate = cumulativeMaxRates[cumulativeMaxRates.length - 1];
      double candidateTime = now + random.nextExponential() / totalRate;
      while (now < rule.until() && events.getCount() <= eventLimit) {
        Event child = scheduled.peek();
        boolean isChild = child != null && child.time < candidateTime;
        double time = child != null && isChild ? child.time : candidateTime;
        if (!(time <= (rule.maxWait() > 0 ? now + rule.maxWait() : rule.until()))) {
          break;
        }
        if (isChild) {
          emitEvent(Math.max(time, Math.nextUp(now)), scheduled.remove().type);
        } else {
          int type = ArrayMath.findFirstAbove(cumulativeMaxRates, random.nextDouble() * totalRate);
          if (random.nextDouble() * maxRates[type]
              < kernels.backgrounds.get(type).computeRate(basis, time)) {
            emitEvent(Math.max(time, Math.nextUp(now)), type);
          }
          candidateTime += random.nextExponential() / totalRate;
        }
      }
      return events;
    }
  }
}
