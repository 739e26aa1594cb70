package tempograph.compute.check;

import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.check.Doubles.set;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.SequenceBatch;

final class ReferenceLikelihood implements LikelihoodKernels {
  @Override
  public void score(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, Matrix terms) {
    Doubles.clear(terms);
    for (Term term : listTerms(batch, clocks, mixtures, edges)) {
      set(terms, term.slot.getNode(term.receiver), term.computeValue());
    }
  }

  @Override
  public void scoreWithGradient(
      SequenceBatch batch,
      Clocks clocks,
      Matrix mixtures,
      Matrix edges,
      Matrix terms,
      Matrix edgeGradient) {
    score(batch, clocks, mixtures, edges, terms);
    List<Term> allTerms = listTerms(batch, clocks, mixtures, edges);
    Doubles.clear(mixtures);
    Doubles.clear(edgeGradient);
    for (Term term : allTerms) {
      double[] weightGradients = term.addMixtureGradient(mixtures);
      if (clocks == Clocks.HEARD) {
        term.addEdgeGradient(weightGradients, edgeGradient);
      }
    }
  }

  private static List<Term> listTerms(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges) {
    List<Term> allTerms = new ArrayList<>();
    for (Slot slot : Slot.listAll(batch)) {
      boolean hasDuration =
          slot.step() < slot.getEvents().getEventCount() || slot.getEvents().end() > slot.getTime();
      if (hasDuration && slot.step() >= slot.getEvents().contextCount()) {
        for (int receiver = 0; receiver < batch.getConstants().typeCount(); receiver++) {
          allTerms.add(new Term(slot, receiver, clocks, mixtures, edges));
        }
      }
    }
    return allTerms;
  }

  /** One receiver from one step to the next. Arrays have a value per clock, newest first. */
  private static final class Term {
    private final Slot slot;
    private final int receiver;
    private final boolean firesNext;
    private final List<Integer> senders;
    private final double[] edgeWeights;
    private final double[] logHazards;
    private final ReferenceMixture[] from;
    private final ReferenceMixture[] to;

    Term(Slot slot, int receiver, Clocks clocks, Matrix mixtures, Matrix edges) {
      this.slot = slot;
      this.receiver = receiver;
      DatasetConstants constants = slot.batch().getConstants();
      boolean last = slot.step() == slot.getEvents().getEventCount();
      double stop = last ? slot.getEvents().end() : slot.atStep(slot.step() + 1).getTime();
      firesNext = !last && slot.atStep(slot.step() + 1).getFiredType() == receiver;
      senders =
          IntStream.range(0, constants.typeCount())
              .boxed()
              .sorted(Comparator.comparingInt(sender -> -slot.findAnchor(sender).step()))
              .toList();
      edgeWeights = new double[constants.typeCount()];
      logHazards = new double[constants.typeCount()];
      from = new ReferenceMixture[constants.typeCount()];
      to = new ReferenceMixture[constants.typeCount()];
      for (int clock = 0; clock < constants.typeCount(); clock++) {
        int sender = senders.get(clock);
        if (sender == receiver) {
          edgeWeights[clock] = 1;
        } else if (clocks == Clocks.HEARD) {
          edgeWeights[clock] = get(edges, slot.getPair(receiver, sender));
        }
        Slot anchor = slot.findAnchor(sender);
        int row = anchor.getNode(receiver);
        if (anchor.step() < slot.step()) {
          from[clock] =
              new ReferenceMixture(constants, mixtures, row, slot.getTime() - anchor.getTime());
        }
        to[clock] = new ReferenceMixture(constants, mixtures, row, stop - anchor.getTime());
        logHazards[clock] =
            Math.log(getClockWeight(clock) + MIN_CLOCK_WEIGHT)
                + to[clock].logDensity
                - to[clock].logSurvival;
      }
    }

    double computeValue() {
      double term = firesNext ? ReferenceMixture.logSumExp(logHazards) : 0;
      for (int clock = 0; clock < edgeWeights.length; clock++) {
        term -= getClockWeight(clock) * integrateHazard(clock);
      }
      return slot.getEvents().weight() * term;
    }

    /** Returns the gradient of the clock weights. */
    double[] addMixtureGradient(Matrix gradient) {
      double weight = slot.getEvents().weight();
      double logTotal = ReferenceMixture.logSumExp(logHazards);
      double[] weightGradients = new double[edgeWeights.length];
      for (int clock = 0; clock < edgeWeights.length; clock++) {
        double clockWeight = getClockWeight(clock);
        double responsibility = firesNext ? Math.exp(logHazards[clock] - logTotal) : 0;
        to[clock].addGradient(
            -weight * responsibility, weight * (responsibility - clockWeight), gradient);
        if (from[clock] != null) {
          from[clock].addGradient(0, weight * clockWeight, gradient);
        }
        weightGradients[clock] =
            weight * (integrateHazard(clock) - responsibility / (clockWeight + MIN_CLOCK_WEIGHT));
      }
      return weightGradients;
    }

    void addEdgeGradient(double[] weightGradients, Matrix gradient) {
      for (int clock = 0; clock < edgeWeights.length; clock++) {
        double toEdge = weightGradients[clock] * computeRemainingWeight(clock, -1);
        for (int older = clock + 1; older < edgeWeights.length; older++) {
          toEdge -=
              weightGradients[older] * edgeWeights[older] * computeRemainingWeight(older, clock);
        }
        add(gradient, slot.getPair(receiver, senders.get(clock)), toEdge);
      }
    }

    private double getClockWeight(int clock) {
      return edgeWeights[clock] * computeRemainingWeight(clock, -1);
    }

    /**
     * The product of {@code 1 - edge} over every clock newer than {@code clock}, other than {@code
     * except}.
     */
    private double computeRemainingWeight(int clock, int except) {
      double product = 1;
      for (int newer = 0; newer < clock; newer++) {
        product *= newer == except ? 1 : 1 - edgeWeights[newer];
      }
      return product;
    }

    private double integrateHazard(int clock) {
      return (from[clock] == null ? 0 : from[clock].logSurvival) - to[clock].logSurvival;
    }
  }
}
