package tempograph.events.model.neural;

import java.util.List;
import java.util.function.ObjIntConsumer;
import tempograph.compute.kernel.inference.HazardQueries;
import tempograph.compute.kernel.inference.HazardValues;
import tempograph.compute.kernel.inference.NextEventSummary;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.HazardPlan;
import tempograph.events.model.Hazards;

/** The hazards of a pass at the waits of a {@link HazardPlan}, as the backend computed them. */
final class EvaluatedHazards {
  private final ForwardPass pass;
  private final Architecture architecture;
  private final HazardQueries queries;

  /** The first query of each sequence, followed by the number of queries. */
  private final int[] firstQueries;

  private final HazardValues values;
  private final DecoderOutputs headOutputs;

  EvaluatedHazards(ForwardPass pass, HazardPlan plan) {
    this.pass = pass;
    architecture = pass.module().architecture;
    List<EventSequence> sequences = pass.sequences();
    int slotCount = pass.packing().getUsedSlotCount();
    queries = new HazardQueries(slotCount + slotCount / 4, plan.period().length());
    firstQueries = new int[sequences.size() + 1];
    for (int index = 0; index < sequences.size(); index++) {
      addQueries(index, sequences.get(index), plan);
      firstQueries[index + 1] = queries.getCount();
    }
    values =
        pass.module()
            .backend
            .inference()
            .evaluateHazards(
                pass.workspace().getBatch(),
                architecture.clocks(),
                pass.activations().distributions,
                pass.activations().edges,
                queries);
    headOutputs = pass.readHeadOutputs();
  }

  private void addQueries(int index, EventSequence sequence, HazardPlan plan) {
    int endStep = SequenceChunker.getEndStep(sequence, architecture);
    for (int step = sequence.contextCount(); step < endStep; step++) {
      double gap = sequence.gap(step);
      if (gap > 0) {
        double start = sequence.start(step);
        boolean summarizes = plan.summarizesNextEvent() && step < sequence.getEventCount();
        queries.add(
            index,
            step,
            gap,
            summarizes ? plan.period().getMaxWait(start) : HazardQueries.NO_HORIZON);
        for (double wait : plan.extraWaits().listWaits(start, gap)) {
          queries.add(index, step, wait, HazardQueries.NO_HORIZON);
        }
      }
    }
  }

  /** Calls {@code visitor} with the hazards and the index of each evaluated step of a sequence. */
  void visitSteps(
      int sequence, NetworkRunner.HazardAdapter adapter, ObjIntConsumer<Hazards> visitor) {
    int lastQuery = firstQueries[sequence + 1];
    for (int first = firstQueries[sequence], end; first < lastQuery; first = end) {
      int step = queries.getStep(first);
      end = first + 1;
      while (end < lastQuery && queries.getStep(end) == step) {
        end++;
      }
      float[] outputs = headOutputs.getHeadOutputs(pass.packing().slot(step, sequence));
      visitor.accept(adapter.toTypeHazards(new StepHazards(first, end), outputs), step);
    }
  }

  /** The hazards of one step, by node. */
  private final class StepHazards implements Hazards {
    private final int firstQuery;
    private final int endQuery;

    StepHazards(int firstQuery, int endQuery) {
      this.firstQuery = firstQuery;
      this.endQuery = endQuery;
    }

    @Override
    public void computeCumulativeHazards(double wait, double[] byType) {
      values.copyCumulativeHazards(findQuery(wait), byType);
    }

    @Override
    public void computeLogRates(double wait, double[] byType) {
      values.copyLogRates(findQuery(wait), byType);
    }

    @Override
    public NextEventSummary summarizeNextEvent(int typeCount, double reach, double cap) {
      if (reach != queries.getHorizon(firstQuery) || cap != queries.getWaitCap()) {
        throw new IllegalArgumentException("The plan has no next event for reach " + reach);
      }
      return values.getNextEvent(firstQuery);
    }

    private int findQuery(double wait) {
      for (int query = firstQuery; query < endQuery; query++) {
        if (queries.getWait(query) == wait) {
          return query;
        }
      }
      throw new IllegalArgumentException("The plan has no query at wait " + wait);
    }
  }
}
