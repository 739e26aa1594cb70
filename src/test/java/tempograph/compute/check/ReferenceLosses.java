package tempograph.compute.check;

import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.check.Doubles.set;

import java.util.stream.IntStream;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.dense.Matrix;

final class ReferenceLosses implements LossKernels {
  @Override
  public void computeGradient(Loss loss, Matrix outputs, Matrix targets) {
    Matrix before = Doubles.duplicate(outputs);
    for (int row = 0; row < outputs.rows(); row++) {
      int nextType = (int) get(targets, row, 0);
      double fires = nextType < 0 ? 0 : 1;
      double wait = get(targets, row, 1);
      for (int column = 0; column < outputs.columns(); column++) {
        double output = get(before, row, column);
        double gradient =
            switch (loss) {
              case CATEGORY ->
                  fires
                      * (Math.exp(output - computeLogSumExp(before, row))
                          - (column == nextType ? 1 : 0));
              case SQUARE -> fires * 2 * (output - wait);
              case GOMPERTZ ->
                  integrateMoment(before, row, wait, column) - fires * Math.pow(wait, column);
            };
        set(outputs, row, column, get(targets, row, 2) * gradient);
      }
    }
  }

  static double computeTotal(Loss loss, Matrix outputs, Matrix targets) {
    double total = 0;
    for (int row = 0; row < outputs.rows(); row++) {
      int nextType = (int) get(targets, row, 0);
      double wait = get(targets, row, 1);
      double first = get(outputs, row, 0);
      double eventLoss =
          switch (loss) {
            case CATEGORY ->
                computeLogSumExp(outputs, row) - get(outputs, row, Math.max(nextType, 0));
            case SQUARE -> Math.pow(first - wait, 2);
            case GOMPERTZ -> -first - getSlope(outputs, row) * wait;
          };
      double survivalLoss = loss == Loss.GOMPERTZ ? integrateMoment(outputs, row, wait, 0) : 0;
      total += get(targets, row, 2) * (survivalLoss + (nextType < 0 ? 0 : eventLoss));
    }
    return total;
  }

  private static double computeLogSumExp(Matrix outputs, int row) {
    return ReferenceMixture.logSumExp(
        IntStream.range(0, outputs.columns())
            .mapToDouble(type -> get(outputs, row, type))
            .toArray());
  }

  /** The integral of the rate times {@code t^power}, by Simpson's rule. */
  private static double integrateMoment(Matrix outputs, int row, double wait, int power) {
    double level = Math.min(get(outputs, row, 0), EXPONENT_BOUND);
    double exponent = Math.min(getSlope(outputs, row) * wait, EXPONENT_BOUND);
    int partCount = 2000;
    double sum = 0;
    for (int i = 0; i <= partCount; i++) {
      double fraction = (double) i / partCount;
      sum +=
          (i % partCount == 0 ? 1 : 2 + 2 * (i % 2))
              * Math.pow(fraction * wait, power)
              * Math.exp(level + exponent * fraction);
    }
    return sum * wait / partCount / 3;
  }

  private static double getSlope(Matrix outputs, int row) {
    return outputs.columns() > 1 ? get(outputs, row, 1) : 0;
  }
}
