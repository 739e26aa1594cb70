package tempograph.series.persist;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tempograph.io.JsonBuilder;
import tempograph.io.Tensor;
import tempograph.series.ensemble.Combination;
import tempograph.series.ensemble.Ensemble;
import tempograph.series.ensemble.Member;
import tempograph.series.ensemble.NetworkDynamics;
import tempograph.series.ensemble.RidgeDynamics;
import tempograph.series.transform.Adjustment;
import tempograph.series.transform.SeasonalProfile;
import tempograph.series.var.StationaryForm;

/** Encodes an ensemble as tensors and a JSON description. {@link EnsembleReader} decodes them. */
final class EnsembleWriter {
  private final Map<String, Tensor> tensors;
  private final List<String> seriesNames;

  EnsembleWriter(Map<String, Tensor> tensors, List<String> seriesNames) {
    this.tensors = tensors;
    this.seriesNames = seriesNames;
  }

  /** Adds the tensors, and returns the description. */
  JsonBuilder write(Ensemble ensemble) {
    Combination combination = ensemble.combination();
    var members = new ArrayList<JsonBuilder>();
    for (Member member : combination.members()) {
      members.add(
          writeMember("member." + members.size(), member)
              .put("weight", combination.weights()[members.size()]));
    }
    putVector("interval.deviations", ensemble.noise().deviations());
    tensors.put("interval.shocks", MatrixTensors.toTensor(ensemble.noise().shocks()));
    putVector("interval.scales", ensemble.calibration().stepScales());
    putRows(
        "interval.ranges",
        ensemble.ranges(),
        range ->
            new double[] {
              Math.max(range.lower(), -Double.MAX_VALUE), Math.min(range.upper(), Double.MAX_VALUE)
            });
    return new JsonBuilder()
        .put("series", ensemble.columns().stream().map(seriesNames::get).toList())
        .put("rows", ensemble.noise().rowCount())
        .put("corrects_bias", ensemble.noise().correctsBias())
        .put("tail", ensemble.calibration().tail())
        .put("exogenous_lags", combination.getNetwork().exogenousLagCount())
        .put("factor", combination.getNetwork().getFactorLagCount() > 0)
        .put("members", members);
  }

  private JsonBuilder writeMember(String prefix, Member member) {
    Adjustment adjustment = member.adjustment();
    putRows(
        prefix + ".transforms",
        adjustment.transforms(),
        each -> new double[] {each.power(), each.offset(), each.floor()});
    for (int index = 0; index < adjustment.profiles().size(); index++) {
      tensors.put(
          prefix + ".season." + index,
          MatrixTensors.toTensor(adjustment.profiles().get(index).coefficients()));
    }
    putVector(prefix + ".slopes", adjustment.slopes());
    tensors.put(prefix + ".exogenous", MatrixTensors.toTensor(adjustment.exogenousEffects()));
    putVector(prefix + ".scales", member.scales());
    if (member.dynamics() instanceof RidgeDynamics ridge) {
      tensors.put(prefix + ".own", MatrixTensors.toTensor(ridge.ownWeights()));
      putVector(prefix + ".intercepts", ridge.intercepts());
      tensors.put(prefix + ".basis", MatrixTensors.toTensor(ridge.sourceBasis()));
      putRows(
          prefix + ".cross",
          ridge.crossEffects(),
          each -> new double[] {each.feature(), each.source(), each.target(), each.weight()});
    } else if (member.dynamics() instanceof NetworkDynamics network) {
      putRows(prefix + ".forms", network.forms(), EnsembleWriter::encodeForm);
      putVector(prefix + ".means", network.means());
      putVector(prefix + ".factor", network.factorWeights());
    }
    return new JsonBuilder()
        .put("name", member.name())
        .put("periods", adjustment.profiles().stream().map(SeasonalProfile::period).toList());
  }

  private static double[] encodeForm(StationaryForm form) {
    StationaryForm.ErrorCorrection correction = form.correction();
    return correction == null
        ? new double[] {form.differenceOrder(), -1, 0, 0, 0}
        : new double[] {
          form.differenceOrder(),
          correction.source(),
          correction.sourceWeight(),
          correction.ownWeight(),
          correction.probability()
        };
  }

  private void putVector(String name, double[] values) {
    tensors.put(name, Tensor.of(values, values.length));
  }

  private <T> void putRows(String name, List<T> items, Function<T, double[]> encoder) {
    tensors.put(name, MatrixTensors.toTensor(items.stream().map(encoder).toArray(double[][]::new)));
  }
}
