package tempograph.series.vbnar;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import tempograph.series.data.DesignMatrix;
import tempograph.series.var.Autoregression;
import tempograph.series.var.VarPredictor;

/** An autoregression of some of a table's series, which no other series drives. */
public record SubModel(List<Integer> columns, Autoregression model) {
  /**
   * Sets this submodel's columns of {@code future} to the levels that follow the design's last row.
   *
   * @param addNoise maps each conditional mean row to the simulated row
   */
  public void simulate(DesignMatrix design, UnaryOperator<double[]> addNoise, double[][] future) {
    int origin = design.panel.getRowCount();
    int lagCount = model.getLagCount();
    var predictor = new VarPredictor(model);
    double[][] history =
        DesignMatrix.copySubmatrix(design.differenced, origin - lagCount, origin, columns);
    double[][] rows = Arrays.copyOf(history, lagCount + future.length);
    for (int step = 0; step < future.length; step++) {
      rows[lagCount + step] =
          addNoise.apply(
              predictor.predict(rows, lagCount + step, design.createRegressors(origin + step)));
    }
    double[][] path = Arrays.copyOfRange(rows, lagCount, rows.length);
    int differenceOrder = design.options.difference();
    design.integrate(
        path, DesignMatrix.copySubmatrix(design.levels, origin - differenceOrder, origin, columns));
    for (int step = 0; step < path.length; step++) {
      for (int i = 0; i < columns.size(); i++) {
        future[step][columns.get(i)] = path[step][i];
      }
    }
  }
}
