package tempograph.nn;

import java.util.List;
import tempograph.compute.kernel.RecurrenceKernels;

/**
 * A GRU's parameters in PyTorch's order: reset, update, new. Kernels expect the state's terms as
 * recalled, reset, update; see {@link RecurrenceKernels}.
 */
public record GruWeights(
    WeightAndGradient input,
    WeightAndGradient state,
    WeightAndGradient inputBias,
    WeightAndGradient stateBias) {
  /** The parameters of a GRU whose names are {@code prefix + "weight_ih" + suffix} and so on. */
  public static List<ParameterSpec> declareParameters(
      String prefix, String suffix, int hiddenSize) {
    ParameterSpec.Initializer initializer = ParameterSpec.Initializer.uniform(hiddenSize);
    return List.of(
        new ParameterSpec(
            prefix + "weight_ih" + suffix, List.of(3 * hiddenSize, hiddenSize), initializer),
        new ParameterSpec(
            prefix + "weight_hh" + suffix, List.of(3 * hiddenSize, hiddenSize), initializer),
        new ParameterSpec(prefix + "bias_ih" + suffix, List.of(3 * hiddenSize), initializer),
        new ParameterSpec(prefix + "bias_hh" + suffix, List.of(3 * hiddenSize), initializer));
  }

  public static GruWeights of(ParameterStore parameters, String prefix, String suffix) {
    return new GruWeights(
        parameters.get(prefix + "weight_ih" + suffix),
        parameters.get(prefix + "weight_hh" + suffix),
        parameters.get(prefix + "bias_ih" + suffix),
        parameters.get(prefix + "bias_hh" + suffix));
  }

  public int getHiddenSize() {
    return state.values().columns();
  }

  /** Folds the weights on the state into the {@code 3 * hidden} rows of {@code target}. */
  public void foldState(WeightFusion fusion, WeightAndGradient target) {
    int hiddenSize = getHiddenSize();
    fusion.add(state.rows(2 * hiddenSize, hiddenSize), target.rows(0, hiddenSize));
    fusion.add(state.rows(0, 2 * hiddenSize), target.rows(hiddenSize, 2 * hiddenSize));
  }

  /** Folds both biases into the {@code 4 * hidden} columns of {@code target}. */
  public void foldBias(WeightFusion fusion, WeightAndGradient target) {
    int hiddenSize = getHiddenSize();
    fusion.add(stateBias.columns(2 * hiddenSize, hiddenSize), target.columns(0, hiddenSize));
    fusion.add(stateBias.columns(0, 2 * hiddenSize), target.columns(hiddenSize, 2 * hiddenSize));
    fusion.add(inputBias, target.columns(hiddenSize, 3 * hiddenSize));
  }
}
