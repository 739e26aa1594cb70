package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;
import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.ParentAttributor;
import tempograph.events.model.hawkes.SourceHistory.Parent;

/** The events of one sequence so far, by source. A query reads only one target's kernels. */
final class SequenceHistory {
  private final KernelIndex kernels;
  private final TimeBasis basis;
  private final SourceHistory allEvents;
  private final Map<Integer, SourceHistory> bySource = new HashMap<>();
  private boolean isEmpty = true;

  SequenceHistory(KernelIndex kernels) {
    this.kernels = kernels;
    basis = kernels.basis;
    allEvents = new SourceHistory(basis);
  }

  /** Adds the event that begins {@code step}, if there is one. */
  void addEvent(EventSequence sequence, int step) {
    int type = sequence.getFiredType(step);
    if (type == EventSequence.NO_EVENT) {
      return;
    }
    double time = sequence.start(step);
    int index = step == 0 ? ParentAttributor.INITIAL_EVENT : step - 1;
    isEmpty = false;
    allEvents.addEvent(time, index);
    if (kernels.getOutgoing(type).length > 0) {
      addEvent(type, WHOLE_WINDOW, time, index);
    }
    if (kernels.hasSplitKernel(type)) {
      addEvent(type, basis.findInterval(time), time, index);
    }
  }

  private void addEvent(int type, int interval, double time, int index) {
    bySource
        .computeIfAbsent(getKey(type, interval), _ -> new SourceHistory(basis))
        .addEvent(time, index);
  }

  private int getKey(int type, int interval) {
    return (interval + 1) * kernels.getTypeCount() + type;
  }

  /** The events that {@code kernel} applies to, or null if there is none. */
  @Nullable SourceHistory findEvents(TriggerKernel kernel) {
    if (kernel.source() == ANY_SOURCE) {
      return isEmpty ? null : allEvents;
    }
    return bySource.get(getKey(kernel.source(), kernel.interval()));
  }

  double computeRate(int target, double time) {
    double rate = kernels.backgrounds.get(target).computeRate(basis, time);
    for (TriggerKernel kernel : kernels.getIncoming(target)) {
      SourceHistory events = findEvents(kernel);
      rate += events == null ? 0 : computeKernelRate(kernel, events, time);
    }
    return rate;
  }

  private static double computeKernelRate(TriggerKernel kernel, SourceHistory events, double time) {
    double rate = 0;
    double[] weights = kernel.offspring().decayWeights();
    for (int decay = 0; decay < weights.length; decay++) {
      rate += weights[decay] > 0 ? weights[decay] * events.computeDecayRate(decay, time) : 0;
    }
    return rate
        + (kernel.offspring().hasBins() ? events.computeBinRate(kernel.offspring(), time) : 0);
  }

  /**
   * The largest part of the rate of {@code target}: one earlier event's, or the background's. The
   * slow decays, the kernel of any source and the edges that failed their test count as background.
   */
  Parent findLikeliestParent(int target, double time) {
    double backgroundRate = kernels.backgrounds.get(target).computeRate(basis, time);
    var best = new Parent(ParentAttributor.NO_PARENT, 0);
    for (TriggerKernel kernel : kernels.getIncoming(target)) {
      SourceHistory events = findEvents(kernel);
      if (events == null) {
        continue;
      }
      if (kernel.failedEdgeTest()) {
        backgroundRate += computeKernelRate(kernel, events, time);
        continue;
      }
      double[] weights = kernel.offspring().decayWeights();
      for (int decay = 0; decay < weights.length; decay++) {
        if (weights[decay] > 0 && (kernel.source() == ANY_SOURCE || basis.isSlow(decay))) {
          backgroundRate += weights[decay] * events.computeDecayRate(decay, time);
        }
      }
      if (kernel.source() != ANY_SOURCE) {
        Parent parent =
            events.findLikeliestParent(kernel.offspring().removeSlowDecays(basis), time);
        best = parent.rate() > best.rate() ? parent : best;
      }
    }
    return best.rate() > backgroundRate
        ? best
        : new Parent(ParentAttributor.NO_PARENT, backgroundRate);
  }
}
