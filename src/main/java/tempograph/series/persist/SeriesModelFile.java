package tempograph.series.persist;

import static tempograph.series.persist.MatrixTensors.getFirstDimension;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;
import tempograph.io.ModelFormat;
import tempograph.io.Safetensors;
import tempograph.io.Tensor;
import tempograph.series.FitOptions;
import tempograph.series.FitSummary;
import tempograph.series.Grouping;
import tempograph.series.ReadOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.ensemble.Ensemble;
import tempograph.series.forecast.FittedModel;
import tempograph.series.var.Autoregression;
import tempograph.series.var.ShockMatrix;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.Posterior;
import tempograph.series.vbnar.SegmentPartitioner;
import tempograph.series.vbnar.SubModel;

/**
 * The file that docs/model-file.md describes. Later releases must read every earlier version. Each
 * key is spelled out, so that renaming a field in the code cannot change the format.
 */
public final class SeriesModelFile {
  private static final ModelFormat FORMAT =
      new ModelFormat("tempograph-series", "series model", 3, 2);

  /** The stored state of a model. {@code panel} holds only the rows that a forecast needs. */
  public record Contents(
      AlignedPanel panel,
      ReadOptions readOptions,
      FitOptions options,
      FittedModel model,
      FitSummary summary) {}

  private SeriesModelFile() {}

  public static void write(Contents contents, Path file) {
    AlignedPanel panel = contents.panel;
    FitResult fitResult = contents.model.fitResult();

    var tensors = new HashMap<String, Tensor>();
    PanelCodec.putTensors(tensors, panel);
    for (SubModel subModel : fitResult.exactModels()) {
      String name = "exact." + subModel.columns().getFirst();
      Autoregression autoregression = subModel.model();
      tensors.put(name + ".lags", Tensor.of(autoregression.lagged(), autoregression.getLagCount()));
      tensors.put(
          name + ".terms", Tensor.of(autoregression.terms(), autoregression.terms().length));
      tensors.put(name + ".noise", Tensor.of(new double[] {autoregression.getCovariance(0, 0)}, 1));
    }
    Posterior posterior = fitResult.posterior();
    if (posterior != null) {
      putPosterior(tensors, posterior);
    }
    JsonBuilder description =
        new JsonBuilder()
            .put("series", panel.series())
            .put("network", fitResult.networkColumns().stream().map(panel.series()::get).toList())
            .put("reading", PanelCodec.describeReading(panel, contents.readOptions))
            .put("calendar", PanelCodec.describeTimeGrid(panel.timeGrid()))
            .put("options", toJson(contents.options()))
            .put("fit", toJson(contents.summary()))
            .put("prior", posterior == null ? null : toJson(posterior.prior()));
    Ensemble ensemble = contents.model.ensemble();
    if (ensemble != null) {
      description.put("ensemble", new EnsembleWriter(tensors, panel.series()).write(ensemble));
    }
    FORMAT.write(file, description, tensors);
  }

  /** Applies {@code modelFactory} during decoding, so its failures report a damaged file. */
  public static <T> T read(Path file, Function<Contents, T> modelFactory) {
    return FORMAT.read(
        file, (stored, description) -> modelFactory.apply(decode(file, stored, description)));
  }

  private static Contents decode(Path file, Safetensors stored, JsonReader description) {
    AlignedPanel panel = PanelCodec.readPanel(file, stored, description);
    FitOptions options = readOptions(description.getObject("options"));
    FitSummary summary = readSummary(description.getObject("fit"));
    List<String> network = description.getList("network", String.class);
    List<Integer> networkColumns =
        network.stream().map(panel.series()::indexOf).distinct().toList();
    if (networkColumns.contains(-1)
        || networkColumns.size() < network.size()
        || summary.lags() < 1) {
      throw new IllegalArgumentException("the network does not match the series");
    }
    int termCount = Math.max(1, options.season()) + panel.exogenous().size();
    @Nullable EnsembleReader ensembleReader =
        description.has("ensemble")
            ? new EnsembleReader(stored, description.getObject("ensemble"), panel)
            : null;
    List<Integer> noisyColumns = ensembleReader == null ? networkColumns : ensembleReader.columns;
    var exactModels = new ArrayList<SubModel>();
    for (int column = 0; column < panel.series().size(); column++) {
      if (!noisyColumns.contains(column)) {
        String name = "exact." + column;
        var autoregression =
            new Autoregression(
                1,
                stored
                    .getFiniteTensor(name + ".lags", getFirstDimension(stored, name + ".lags"))
                    .doubles(),
                stored.getFiniteTensor(name + ".terms", termCount).doubles(),
                stored.getFiniteTensor(name + ".noise", 1).doubles());
        exactModels.add(new SubModel(List.of(column), autoregression));
      }
    }
    @Nullable Posterior posterior =
        networkColumns.isEmpty()
            ? null
            : readPosterior(
                stored,
                description,
                SegmentPartitioner.partition(options.grouping(), network),
                summary,
                ensembleReader == null ? termCount : ensembleReader.countNetworkTerms());
    var fitResult = new FitResult(summary.lags(), networkColumns, posterior, exactModels);
    // The Cholesky factorization rejects a noise matrix that is not positive definite.
    fitResult.getNetwork().ifPresent(subModel -> ShockMatrix.createOrthogonal(subModel.model()));
    ReadOptions readOptions = PanelCodec.decodeReadOptions(description.getObject("reading"));
    return new Contents(
        panel,
        readOptions,
        options,
        new FittedModel(fitResult, ensembleReader == null ? null : ensembleReader.read(fitResult)),
        summary);
  }

  private static void putPosterior(Map<String, Tensor> tensors, Posterior posterior) {
    int seriesCount = posterior.seriesCount();
    int lagCount = posterior.lagCount();
    Posterior.Terms terms = posterior.terms();
    tensors.put("coefficients", Tensor.of(posterior.mean(), lagCount, seriesCount, seriesCount));
    tensors.put(
        "probabilities", Tensor.of(posterior.inclusion(), lagCount, seriesCount, seriesCount));
    if (!Arrays.equals(posterior.edgeProbabilities(), posterior.inclusion())) {
      tensors.put(
          "graph.probabilities",
          Tensor.of(posterior.edgeProbabilities(), lagCount, seriesCount, seriesCount));
    }
    tensors.put("slab.mean", Tensor.of(posterior.slabMean(), lagCount, seriesCount, seriesCount));
    tensors.put(
        "slab.variance", Tensor.of(posterior.slabVariance(), lagCount, seriesCount, seriesCount));
    tensors.put("terms.mean", Tensor.of(terms.mean(), terms.count(), seriesCount));
    tensors.put(
        "terms.leverage", Tensor.of(terms.leverage(), terms.count(), lagCount, seriesCount));
    tensors.put("terms.root", Tensor.of(terms.covarianceFactor(), terms.count(), terms.count()));
    tensors.put("noise", Tensor.of(posterior.noise(), seriesCount, seriesCount));
  }

  private static Posterior readPosterior(
      Safetensors stored,
      JsonReader description,
      List<List<Integer>> segments,
      FitSummary fit,
      int termCount) {
    int seriesCount = segments.stream().mapToInt(List::size).sum();
    int lagCount = fit.lags();
    JsonReader prior = description.getObject("prior");
    double[] inclusion =
        stored.getFiniteTensor("probabilities", lagCount, seriesCount, seriesCount).doubles();
    return new Posterior(
        seriesCount,
        lagCount,
        segments,
        stored.getFiniteTensor("coefficients", lagCount, seriesCount, seriesCount).doubles(),
        inclusion,
        stored.tensors().containsKey("graph.probabilities")
            ? stored
                .getFiniteTensor("graph.probabilities", lagCount, seriesCount, seriesCount)
                .doubles()
            : inclusion,
        stored.getFiniteTensor("slab.mean", lagCount, seriesCount, seriesCount).doubles(),
        stored.getFiniteTensor("slab.variance", lagCount, seriesCount, seriesCount).doubles(),
        new Posterior.Terms(
            termCount,
            stored.getFiniteTensor("terms.mean", termCount, seriesCount).doubles(),
            stored.getFiniteTensor("terms.leverage", termCount, lagCount, seriesCount).doubles(),
            stored.getFiniteTensor("terms.root", termCount, termCount).doubles()),
        stored.getFiniteTensor("noise", seriesCount, seriesCount).doubles(),
        new Posterior.Prior(
            prior.getNumber("slab").doubleValue(),
            prior.getNumber("own_rate").doubleValue(),
            prior.getNumber("cross_rate").doubleValue()),
        new Posterior.Convergence(fit.elbo(), fit.sweeps(), fit.converged()));
  }

  private static JsonBuilder toJson(Posterior.Prior prior) {
    return new JsonBuilder()
        .put("slab", prior.slab())
        .put("own_rate", prior.ownRate())
        .put("cross_rate", prior.crossRate());
  }

  private static JsonBuilder toJson(FitOptions options) {
    return new JsonBuilder()
        .put("lags", options.lags())
        .put("grouping", options.grouping().kind())
        .put("segments", options.grouping().segments())
        .put("difference", options.difference())
        .put("log", options.log())
        .put("season", options.season())
        .put("transform", options.transform())
        .put("method", options.method());
  }

  private static FitOptions readOptions(JsonReader json) {
    JsonReader segmentsJson = json.getObject("segments");
    var segments = new LinkedHashMap<String, String>();
    segmentsJson.keys().forEach(series -> segments.put(series, segmentsJson.getString(series)));
    return new FitOptions(
        json.getNumber("lags").intValue(),
        new Grouping(json.getEnum("grouping", Grouping.Kind.class), segments),
        json.getNumber("difference").intValue(),
        json.getBoolean("log"),
        json.getNumber("season").intValue(),
        json.has("transform")
            ? json.getEnum("transform", FitOptions.Transform.class)
            : FitOptions.Transform.NONE,
        json.has("method")
            ? json.getEnum("method", FitOptions.Method.class)
            : FitOptions.Method.VARIATIONAL);
  }

  private static JsonBuilder toJson(FitSummary fit) {
    return new JsonBuilder()
        .put("rows", fit.rows())
        .put("lags", fit.lags())
        .put("sweeps", fit.sweeps())
        .put("converged", fit.converged())
        .put("elbo", fit.elbo())
        .put("selected", fit.selected())
        .put("spectral_radius", fit.spectralRadius());
  }

  private static FitSummary readSummary(JsonReader json) {
    return new FitSummary(
        json.getNumber("rows").intValue(),
        json.getNumber("lags").intValue(),
        json.getNumber("sweeps").intValue(),
        json.getBoolean("converged"),
        json.getNumber("elbo").doubleValue(),
        json.getNumber("selected").longValue(),
        json.getNumber("spectral_radius").doubleValue());
  }
}
