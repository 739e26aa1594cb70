package tempograph.compute.check;

import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.get;

import java.util.List;
import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.dense.Matrix;

final class ReferenceOptimiser implements OptimiserKernels {
  @Override
  public void adam(Matrix state, int tailStart, Matrix settings) {
    double scale = getSetting(settings, Setting.GRADIENT_SCALE);
    double squares = 0;
    for (int i = 0; i < state.columns(); i++) {
      squares += Math.pow(scale * get(state, 1, i), 2);
    }
    double clip = Math.min(1, getSetting(settings, Setting.MAX_NORM) / (Math.sqrt(squares) + 1e-6));
    for (int i = 0; i < state.columns() && Double.isFinite(squares); i++) {
      double gradient = get(state, 1, i) * scale * clip;
      add(state, 2, i, (1.0 - FIRST_DECAY) * (gradient - get(state, 2, i)));
      add(state, 3, i, (1.0 - SECOND_DECAY) * (gradient * gradient - get(state, 3, i)));
      double rate = getSetting(settings, i < tailStart ? Setting.RATE : Setting.TAIL_RATE);
      double deviation =
          Math.sqrt(get(state, 3, i)) * getSetting(settings, Setting.SECOND_CORRECTION);
      add(state, 0, i, -rate * get(state, 2, i) / (deviation + EPSILON));
    }
    Doubles.clear(state.rows(1, 1));
  }

  private static double getSetting(Matrix settings, Setting setting) {
    return get(settings, List.of(Setting.values()).indexOf(setting));
  }
}
