package tempograph.series.persist;

import static tempograph.series.persist.MatrixTensors.getFirstDimension;
import static tempograph.series.persist.MatrixTensors.readMatrix;
import static tempograph.series.persist.MatrixTensors.readRows;
import static tempograph.series.persist.MatrixTensors.readVector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import tempograph.io.JsonReader;
import tempograph.io.Safetensors;
import tempograph.math.ArrayMath;
import tempograph.series.data.AlignedPanel;
import tempograph.series.ensemble.Calibration;
import tempograph.series.ensemble.Combination;
import tempograph.series.ensemble.Ensemble;
import tempograph.series.ensemble.Member;
import tempograph.series.ensemble.NetworkDynamics;
import tempograph.series.ensemble.NoiseModel;
import tempograph.series.ensemble.RidgeDynamics;
import tempograph.series.ensemble.ValueRange;
import tempograph.series.transform.Adjustment;
import tempograph.series.transform.PowerTransform;
import tempograph.series.transform.SeasonalProfile;
import tempograph.series.var.StationaryForm;
import tempograph.series.vbnar.FitResult;

/** Decodes what {@link EnsembleWriter} wrote. Inconsistent data is an IllegalArgumentException. */
final class EnsembleReader {
  /** The panel's column index of each of the ensemble's series. */
  final List<Integer> columns;

  private final Safetensors stored;
  private final JsonReader description;
  private final int seriesCount;
  private final int exogenousCount;
  private final int exogenousLagCount;
  private final boolean hasFactor;

  EnsembleReader(Safetensors stored, JsonReader description, AlignedPanel panel) {
    this.stored = stored;
    this.description = description;
    List<String> names = description.getList("series", String.class);
    var nameSet = new HashSet<>(names);
    columns =
        IntStream.range(0, panel.series().size())
            .filter(column -> nameSet.contains(panel.series().get(column)))
            .boxed()
            .toList();
    seriesCount = names.size();
    require(
        seriesCount > 0 && columns.size() == seriesCount, "the ensemble does not match the series");
    exogenousCount = panel.exogenous().size();
    exogenousLagCount = description.getNumber("exogenous_lags").intValue();
    hasFactor = description.getBoolean("factor");
  }

  int countNetworkTerms() {
    return 1 + exogenousCount * exogenousLagCount + (hasFactor ? NetworkDynamics.FACTOR_LAGS : 0);
  }

  Ensemble read(FitResult network) {
    List<JsonReader> descriptions = description.getObjects("members");
    var members = new ArrayList<Member>();
    for (JsonReader member : descriptions) {
      String prefix = "member." + members.size();
      members.add(
          new Member(
              member.getString("name"),
              readAdjustment(prefix, member.getDoubles("periods")),
              readVector(stored, prefix + ".scales", seriesCount),
              members.isEmpty() ? readNetwork(prefix, network) : readRidge(prefix)));
    }
    double[] weights =
        descriptions.stream()
            .mapToDouble(member -> member.getNumber("weight").doubleValue())
            .toArray();
    double[][] shocks =
        readMatrix(
            stored, "interval.shocks", getFirstDimension(stored, "interval.shocks"), seriesCount);
    double[] stepScales =
        readVector(stored, "interval.scales", getFirstDimension(stored, "interval.scales"));
    require(
        ArrayMath.sum(weights) > 0 && shocks.length > 0 && stepScales.length > 0,
        "the ensemble is empty");
    return new Ensemble(
        columns,
        new Combination(List.copyOf(members), weights),
        new NoiseModel(
            readVector(stored, "interval.deviations", seriesCount),
            shocks,
            description.getNumber("rows").intValue(),
            description.has("corrects_bias") && description.getBoolean("corrects_bias")),
        new Calibration(stepScales, description.getNumber("tail").doubleValue()),
        readPerSeries(
            "interval.ranges", 2, row -> new ValueRange(decodeLimit(row[0]), decodeLimit(row[1]))));
  }

  private static double decodeLimit(double limit) {
    return Math.abs(limit) == Double.MAX_VALUE ? limit * Double.POSITIVE_INFINITY : limit;
  }

  private Adjustment readAdjustment(String prefix, List<Double> periods) {
    var profiles = new ArrayList<SeasonalProfile>();
    for (double period : periods) {
      double[][] coefficients =
          readRows(stored, prefix + ".season." + profiles.size(), seriesCount);
      require(coefficients[0].length % 2 == 0, "a harmonic lacks its sine");
      profiles.add(new SeasonalProfile(period, coefficients));
    }
    return new Adjustment(
        readPerSeries(prefix + ".transforms", 3, row -> new PowerTransform(row[0], row[1], row[2])),
        List.copyOf(profiles),
        readVector(stored, prefix + ".slopes", seriesCount),
        readMatrix(stored, prefix + ".exogenous", seriesCount, exogenousCount));
  }

  private NetworkDynamics readNetwork(String prefix, FitResult network) {
    require(
        columns.containsAll(network.networkColumns()), "the network does not match the ensemble");
    return new NetworkDynamics(
        readPerSeries(prefix + ".forms", 5, this::decodeForm),
        readVector(stored, prefix + ".factor", hasFactor ? seriesCount : 0),
        readVector(stored, prefix + ".means", seriesCount),
        exogenousLagCount,
        network.networkColumns().stream().map(columns::indexOf).toList(),
        network.posterior());
  }

  private StationaryForm decodeForm(double[] row) {
    require(row[1] < seriesCount, "an error correction's source is out of range");
    return new StationaryForm(
        (int) row[0],
        row[1] < 0
            ? null
            : new StationaryForm.ErrorCorrection((int) row[1], row[2], row[3], row[4]));
  }

  private RidgeDynamics readRidge(String prefix) {
    int effectCount = getFirstDimension(stored, prefix + ".cross");
    double[][] ownWeights = readRows(stored, prefix + ".own", seriesCount);
    require(ownWeights[0].length > 0, "a member has no lags");
    return new RidgeDynamics(
        ownWeights,
        readVector(stored, prefix + ".intercepts", seriesCount),
        readRows(stored, prefix + ".basis", getFirstDimension(stored, prefix + ".basis")),
        Arrays.stream(readMatrix(stored, prefix + ".cross", effectCount, effectCount == 0 ? 0 : 4))
            .map(row ->
                new RidgeDynamics.CrossEffect((int) row[0], (int) row[1], (int) row[2], row[3]))
            .toList());
  }

  private <T> List<T> readPerSeries(String name, int columnCount, Function<double[], T> decoder) {
    return Arrays.stream(readMatrix(stored, name, seriesCount, columnCount)).map(decoder).toList();
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
