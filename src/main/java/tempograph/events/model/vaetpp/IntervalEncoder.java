package tempograph.events.model.vaetpp;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;
import static tempograph.compute.kernel.dense.Activation.RELU;

import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.events.model.neural.LayerFactory;
import tempograph.nn.Gru;
import tempograph.nn.GruWeights;
import tempograph.nn.WeightFusion;

/**
 * From pooled pairs to edge logits. The prior of an interval reads the intervals before it, and the
 * posterior reads all of them.
 */
final class IntervalEncoder {
  private final DenseKernels dense;
  private final int encoderSize;
  private final int intervalCount;

  /** With the second edge network's linear output layer folded in. */
  private final Linear relation;

  private final Gru past;
  private final Gru future;
  private final Linear priorHidden;
  private final Linear priorOut;
  private final Linear posteriorHidden;
  private final Linear posteriorOut;

  IntervalEncoder(Backend backend, LayerFactory layers) {
    dense = backend.dense();
    encoderSize = layers.architecture().graphSizes().encoderSize();
    intervalCount = layers.architecture().constants().intervalCount();
    WeightFusion fusion = layers.fusion();
    relation =
        fusion.createLinear(
            fusion.compose(layers.getWeight("relation"), layers.getWeight("edge2.out")),
            layers.getBias("relation"));
    past = new Gru(backend, fusion, GruWeights.of(layers.parameters(), "past.", "_l0"), false);
    future = new Gru(backend, fusion, GruWeights.of(layers.parameters(), "future.", "_l0"), true);
    priorHidden = layers.createLinear("prior.0");
    priorOut = layers.createLinear("prior.2");
    posteriorHidden = layers.createLinear("posterior.0");
    posteriorOut = layers.createLinear("posterior.2");
  }

  void computePrior(VaetppActivations pass) {
    relation.apply(pass.pooled, RELU, pass.relations);
    Gru.Run run = getPastRun(pass);
    past.forward(pass.relations, run);
    priorHidden.apply(run.previous(), RELU, pass.priorHidden);
    priorOut.apply(pass.priorHidden, IDENTITY, pass.logits.prior());
  }

  /** Must be called after {@link #computePrior}. */
  void computePosterior(VaetppActivations pass) {
    future.forward(pass.relations, getFutureRun(pass));
    posteriorHidden.apply(getContexts(pass, 0), RELU, pass.posteriorHidden);
    posteriorOut.apply(pass.posteriorHidden, IDENTITY, pass.logits.posterior());
  }

  void backward(VaetppActivations pass) {
    posteriorOut.backward(pass.posteriorHidden, RELU, pass.logits.posterior());
    posteriorHidden.addParameterGradients(getContexts(pass, 0), pass.posteriorHidden);
    posteriorHidden.computeInputGradient(pass.posteriorHidden, pass.contextGradient);

    Matrix pastGradient = pass.contextGradient.columns(0, encoderSize);
    int laterRowCount = (intervalCount - 1) * countPairsPerInterval(pass);
    priorOut.backward(pass.priorHidden, RELU, pass.logits.prior());
    priorHidden.addParameterGradients(getPastRun(pass).previous(), pass.priorHidden);
    priorHidden.addInputGradient(
        pass.priorHidden.rows(countPairsPerInterval(pass), laterRowCount),
        pastGradient.firstRows(laterRowCount));

    // Each GRU overwrites its input with a gradient, so the second uses a copy in a free matrix.
    Matrix relationsCopy = pass.posteriorHidden;
    dense.copy(pass.relations, relationsCopy);
    past.backward(pass.relations, RELU, getPastRun(pass), pastGradient);
    future.backward(
        relationsCopy,
        RELU,
        getFutureRun(pass),
        pass.contextGradient.columns(encoderSize, encoderSize));
    dense.addRows(relationsCopy, pass.relations);
    relation.backward(pass.pooled, IDENTITY, pass.relations);
  }

  private Gru.Run getPastRun(VaetppActivations pass) {
    return new Gru.Run(
        intervalCount,
        pass.pastGates,
        getContexts(pass, -1).columns(0, encoderSize),
        getContexts(pass, 0).columns(0, encoderSize));
  }

  private Gru.Run getFutureRun(VaetppActivations pass) {
    return new Gru.Run(
        intervalCount,
        pass.futureGates,
        getContexts(pass, 1).columns(encoderSize, encoderSize),
        getContexts(pass, 0).columns(encoderSize, encoderSize));
  }

  /** For each pair and interval, both GRUs' states {@code shift} intervals later. */
  private Matrix getContexts(VaetppActivations pass, int shift) {
    return pass.paddedContexts.rows((1 + shift) * countPairsPerInterval(pass), pass.pooled.rows());
  }

  private int countPairsPerInterval(VaetppActivations pass) {
    return pass.pooled.rows() / intervalCount;
  }
}
