package tempograph.series;

import static tempograph.math.VectorMath.addScaled;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import tempograph.compute.Device;
import tempograph.io.InputException;
import tempograph.io.Progress;
import tempograph.io.TextUtils;
import tempograph.math.SymmetricDecompositions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.data.MessageFormatter;
import tempograph.series.data.PanelAligner;
import tempograph.series.data.TimeGrid;
import tempograph.series.ensemble.Combination;
import tempograph.series.forecast.FittedModel;
import tempograph.series.forecast.ForecastChecks;
import tempograph.series.forecast.Forecaster;
import tempograph.series.forecast.ModelFitter;
import tempograph.series.forecast.PredictiveDistribution;
import tempograph.series.forecast.ScenarioConditioner;
import tempograph.series.persist.SeriesModelFile;
import tempograph.series.var.Autoregression;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.Posterior;
import tempograph.series.vbnar.Posterior.Convergence;

/** A fitted network autoregression, with the latest rows as its forecast origin. Immutable. */
public final class SeriesModel {
  /** Holds only the rows that a forecast needs. */
  private final DesignMatrix design;

  private final ReadOptions readOptions;
  private final FitOptions options;
  private final FittedModel model;
  private final FitSummary summary;

  private SeriesModel(Panel panel, FitOptions options, FittedModel model, FitSummary summary) {
    int requiredRowCount = model.fitResult().getHistoryLength() + Math.max(0, options.difference());
    if (panel.rows() < requiredRowCount) {
      throw new InputException(
          "%s ends in %s with no long gap, but the model needs %d"
              .formatted(
                  panel.aligned.source(),
                  TextUtils.formatCount(panel.rows(), "row"),
                  requiredRowCount));
    }
    int keptRowCount =
        Math.max(
            requiredRowCount, model.ensemble() == null ? 0 : model.ensemble().getHistoryLength());
    this.design =
        new DesignMatrix(
            panel.aligned.copyRows(Math.max(0, panel.rows() - keptRowCount), panel.rows()),
            options);
    this.readOptions = panel.readOptions;
    this.options = options;
    this.model = model;
    this.summary = summary;
  }

  /** Fits a panel. The result does not depend on a seed. */
  public static SeriesModel fit(Panel panel, FitOptions options, Device device, Progress progress) {
    ModelFitter.Result result =
        ModelFitter.fit(panel.aligned, options, panel.rows(), device, progress);
    FitResult fitResult = result.model().fitResult();
    Posterior posterior = fitResult.posterior();
    Convergence convergence =
        posterior == null ? new Convergence(0, 0, true) : posterior.convergence();
    var summary =
        new FitSummary(
            panel.rows(),
            fitResult.lagCount(),
            convergence.sweepCount(),
            convergence.converged(),
            convergence.elbo(),
            new Graph(new DesignMatrix(panel.aligned, options), result.model(), false)
                .edges()
                .count(),
            result.spectralRadius());
    var model = new SeriesModel(panel, options, result.model(), summary);
    if (!convergence.converged()) {
      progress.notice("The fit had not converged after " + convergence.sweepCount() + " sweeps");
    }
    model.warnIfExplosive(progress::notice);
    return model;
  }

  public static SeriesModel load(Path file) {
    return SeriesModelFile.read(
        file,
        stored ->
            new SeriesModel(
                new Panel(stored.panel(), stored.readOptions()),
                stored.options(),
                stored.model(),
                stored.summary()));
  }

  /** Writes the model atomically. */
  public void save(Path file) {
    SeriesModelFile.write(
        new SeriesModelFile.Contents(design.panel, readOptions, options, model, summary), file);
  }

  public List<String> series() {
    return design.panel.series();
  }

  public FitOptions options() {
    return options;
  }

  /** Returns the form of each series that is neither constant nor exactly predictable. */
  public List<SeriesForm> forms() {
    return SeriesForm.listForms(design, model);
  }

  /** Returns the weight of each member of the forecast's ensemble; empty if there is none. */
  public Map<String, Double> memberWeights() {
    var weights = new LinkedHashMap<String, Double>();
    if (model.ensemble() != null) {
      Combination combination = model.ensemble().combination();
      combination
          .members()
          .forEach(member -> weights.put(member.name(), combination.weights()[weights.size()]));
    }
    return Collections.unmodifiableMap(weights);
  }

  /** Whether the series share a factor, whose effects the graph leaves out. */
  public boolean hasCommonFactor() {
    return model.ensemble() != null
        && model.ensemble().combination().getNetwork().getFactorLagCount() > 0;
  }

  public FitSummary summary() {
    return summary;
  }

  /** Sends a warning to {@code notices} if the spectral radius exceeds 1. */
  public void warnIfExplosive(Consumer<String> notices) {
    if (summary.explosive()) {
      int nextOrder = design.options.difference() + 1;
      notices.accept(
          String.format(
              Locale.ROOT,
              "The model is explosive (spectral radius %.4f), so %s grow without bound%s",
              summary.spectralRadius(),
              model.ensemble() == null ? "long forecasts" : "impulse responses and simulations",
              model.ensemble() == null && nextOrder <= Limits.DIFFERENCES
                  ? "; a fit with `difference` " + nextOrder + " may be stable"
                  : ""));
    }
  }

  /** Returns the coefficients with an inclusion probability above 0.5. */
  public Graph graph() {
    return new Graph(design, model, false);
  }

  /** Every coefficient. */
  public Graph fullGraph() {
    return new Graph(design, model, true);
  }

  /**
   * Returns this model with its forecast origin at the end of {@code file}, which is read with the
   * training options. It may hold only the rows after the fitted ones. Its future rows supply the
   * exogenous values, and any values of the series in them are a scenario.
   */
  public SeriesModel after(Path file, Consumer<String> notices) {
    return after(read(file, /* prependsRows= */ true, notices));
  }

  /**
   * Returns this model with its forecast origin at the end of {@code panel}, which must have the
   * model's columns in the same order.
   */
  public SeriesModel after(Panel panel) {
    if (!panel.series().equals(series()) || !panel.exogenous().equals(design.panel.exogenous())) {
      throw new InputException("the panel must have the model's columns, in the model's order");
    }
    TimeGrid modelGrid = design.panel.timeGrid();
    // A dated panel that is read without the model's time grid counts ticks from its own last row.
    boolean isDated =
        !readOptions.consecutive()
            && !design.panel.timeColumns().isEmpty()
            && panel.aligned.timeGrid().kind() == modelGrid.kind()
            && panel.hasTimes();
    AlignedPanel aligned = isDated ? panel.aligned.alignTo(modelGrid) : panel.aligned;
    return new SeriesModel(new Panel(aligned, readOptions), options, model, summary);
  }

  /** Reads a table as the fitted one was read. */
  public Panel read(Path file, Consumer<String> notices) {
    return read(file, /* prependsRows= */ false, notices);
  }

  private Panel read(Path file, boolean prependsRows, Consumer<String> notices) {
    AlignedPanel modelPanel = design.panel;
    List<String> exogenous =
        modelPanel
            .exogenous()
            .subList(0, modelPanel.exogenous().size() - (readOptions.holidays().isEmpty() ? 0 : 1));
    ReadOptions fileOptions =
        readOptions
            .withTime(modelPanel.timeColumns().toArray(String[]::new))
            .withColumns(series().toArray(String[]::new))
            .withExclude()
            .withExogenous(exogenous.toArray(String[]::new))
            .withSpan(null, null)
            .withDateOrder(modelPanel.dateOrder());
    var context = new PanelAligner.ModelContext(modelPanel, prependsRows, model.ensemble() != null);
    AlignedPanel aligned = PanelAligner.read(file, fileOptions, context, notices);
    if (aligned.series().size() < series().size()
        || aligned.exogenous().size() < modelPanel.exogenous().size()) {
      throw new InputException(file + " lacks some of the model's columns");
    }
    return new Panel(aligned.withNamesOf(modelPanel), readOptions);
  }

  /**
   * Returns the number of future rows with known exogenous values, or {@link Integer#MAX_VALUE}
   * without exogenous columns.
   */
  public int knownFuture() {
    AlignedPanel panel = design.panel;
    return panel.exogenous().isEmpty()
        ? Integer.MAX_VALUE
        : panel.exogenousValues().length - panel.getRowCount();
  }

  /**
   * Forecasts the next rows, conditional on any scenario in the table.
   *
   * @param level the nominal coverage of the prediction intervals, such as 0.9
   * @param seed seeds the posterior samples of the coefficients, which widen the intervals
   */
  public Forecast forecast(int horizon, double level, long seed) {
    return forecast(horizon, level, List.of(), seed);
  }

  /** As {@link #forecast(int, double, long)}, with the quantiles at {@code probabilities}. */
  public Forecast forecast(int horizon, double level, List<Double> probabilities, long seed) {
    ForecastChecks.checkHorizon(horizon, (10L + 3L * probabilities.size()) * series().size());
    ForecastChecks.checkLevel(level);
    ForecastChecks.checkQuantiles(probabilities);
    requireExogenousRows(horizon);
    int stepCount = Math.max(horizon, design.panel.scenario().length);
    PredictiveDistribution distribution =
        new Forecaster(design, model, stepCount).predict(design.panel.getRowCount(), 1, seed);
    ScenarioConditioner.condition(distribution, design, model);
    return Forecast.of(design, distribution, horizon, level, probabilities);
  }

  /** Simulates one future path, from the expected coefficients and random noise. */
  public Panel simulate(int rows, long seed) {
    InputException.checkRange("`rows`", rows, 1, Limits.VALUES / (series().size() + 10));
    requireExogenousRows(rows);
    var values = new double[rows][series().size()];
    UnaryOperator<double[]> addNoise =
        model
            .getNetwork(design)
            .map(network -> createNoiseAdder(network.model(), seed))
            .orElse(UnaryOperator.identity());
    model
        .fitResult()
        .exactModels()
        .forEach(subModel -> subModel.simulate(design, UnaryOperator.identity(), values));
    if (model.ensemble() == null) {
      model
          .fitResult()
          .getNetwork()
          .ifPresent(subModel -> subModel.simulate(design, addNoise, values));
    }
    for (double[] row : values) {
      Arrays.setAll(row, series -> design.toOriginalScale(row[series]));
    }
    if (model.ensemble() != null) {
      model.ensemble().simulate(design.panel, addNoise, values);
    }
    Arrays.stream(values)
        .flatMapToDouble(Arrays::stream)
        .forEach(value -> ForecastChecks.requireFinite(value, "`rows`"));
    return new Panel(design.panel.createContinuation(values), readOptions);
  }

  private static UnaryOperator<double[]> createNoiseAdder(Autoregression model, long seed) {
    double[] choleskyFactor =
        SymmetricDecompositions.computeCholesky(model.noise(), model.seriesCount());
    var random = new SplittableRandom(seed);
    return row -> {
      addScaled(1, SymmetricDecompositions.sampleNormal(choleskyFactor, row.length, random), row);
      return row;
    };
  }

  /** The responses from the row of a shock to {@code horizon} rows after it. */
  public Impulses impulses(int horizon, Impulses.Shock shock) {
    return impulses(horizon, shock, BacktestOptions.DEFAULT.level(), 0);
  }

  /**
   * As {@link #impulses(int, Impulses.Shock)}.
   *
   * @param level the nominal coverage of the bands, such as 0.9
   * @param seed seeds the posterior samples behind the bands
   */
  public Impulses impulses(int horizon, Impulses.Shock shock, double level, long seed) {
    return new Impulses(design, model, summary.rows(), horizon, shock, level, seed);
  }

  /** The spillover table of the series as they were fitted, after any log and differences. */
  public Spillover spillover(int horizon) {
    return new Spillover(graph().nodes(), model.requireNetwork(design), horizon);
  }

  private void requireExogenousRows(int stepCount) {
    AlignedPanel panel = design.panel;
    int knownRowCount = knownFuture();
    if (knownRowCount < stepCount) {
      throw new InputException(
          "the future of %s is needed for %s, and known for %d.\n"
                  .formatted(
                      MessageFormatter.formatNames(panel.exogenous()),
                      TextUtils.formatCount(stepCount, "row"),
                      knownRowCount)
              + "Give an INPUT that ends in rows with those values, and with the series left"
              + " empty"
              + (readOptions.holidays().isEmpty()
                  ? ""
                  : ". The `holidays` are known to the end of the year of the last"));
    }
  }
}
