package tempograph.series.vbnar;

import static tempograph.parallel.ParallelLoop.mapTasks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.series.FitOptions;
import tempograph.series.Limits;
import tempograph.series.data.DesignMatrix;
import tempograph.series.data.MessageFormatter;
import tempograph.series.var.Autoregression;
import tempograph.series.var.UnivariateArEstimator;

/**
 * Prepares a fit on the first rows of a design matrix. Constant series, and series that their own
 * lags predict exactly, are excluded from the network.
 */
public final class Estimator {
  /** The rows that each lag adds to {@link FitOptions#leastRows}. */
  public static final int ROWS_PER_LAG = 3;

  /** The exact-fit test tries at least this many lags, enough for a weekday or month index. */
  private static final int MIN_EXACT_FIT_LAGS = 12;

  /** Enough for a day-of-year index. With more lags, the test would cost more than the fit. */
  private static final int MAX_EXACT_FIT_LAGS = 400;

  private static final double EXACT_FIT_TOLERANCE = 1e-10;
  private static final double CONSTANT_TOLERANCE = 1e-13;
  private static final int ROWS_PER_AUTO_LAG = 10;

  private final DesignMatrix design;
  private final int lagCount;
  private final double[][] differenced;
  private final double[][] regressors;
  private final List<Integer> networkColumns = new ArrayList<>();
  private final List<SubModel> exactModels = new ArrayList<>();

  /** Uses the rows before {@code endRow}. */
  public Estimator(DesignMatrix design, int endRow, int lagCount) {
    this.design = design;
    this.lagCount = lagCount;
    int seriesCount = design.panel.series().size();
    Limits.checkSize(seriesCount, lagCount);
    if (design.options.method() == FitOptions.Method.GIBBS
        && (long) seriesCount * seriesCount * lagCount > Limits.GIBBS_COEFFICIENTS) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "`method` gibbs takes at most %,d coefficients, which are series squared times lags;"
                  + " use fewer `lags` or `columns`",
              Limits.GIBBS_COEFFICIENTS));
    }
    int maxLags = getMaxLags(design, endRow);
    if (lagCount > maxLags) {
      throw new InputException(
          "%s has %s to fit, but with %s a fit needs at least %d%s"
              .formatted(
                  design.panel.source(),
                  TextUtils.formatCount(endRow, "row"),
                  TextUtils.formatCount(lagCount, "lag"),
                  design.options.withLags(lagCount).leastRows(design.panel.exogenous().size()),
                  maxLags > 0 ? "; use `lags` " + maxLags + " or fewer" : ""));
    }
    differenced = design.copyDifferencedRows(endRow);
    regressors = design.createRegressorMatrix(endRow);
    // All lag counts that the automatic search compares must exclude the same series.
    int cycleLags = Math.max(MIN_EXACT_FIT_LAGS, design.panel.timeGrid().getDefaultMaxLags());
    var arEstimator =
        new UnivariateArEstimator(
            differenced,
            regressors,
            Math.min(maxLags, Math.clamp(lagCount, cycleLags, MAX_EXACT_FIT_LAGS)));
    for (int column = 0; column < seriesCount; column++) {
      UnivariateArEstimator.Fit fit =
          isConstant(column) ? createConstantFit(column) : arEstimator.fit(column);
      if (fit.residualFraction() < EXACT_FIT_TOLERANCE) {
        exactModels.add(new SubModel(List.of(column), fit.model()));
      } else {
        networkColumns.add(column);
      }
    }
  }

  /** The largest lag count that {@code endRow} rows allow; below 1 if they allow none. */
  public static int getMaxLags(DesignMatrix design, int endRow) {
    int minRowCount = design.options.withLags(1).leastRows(design.panel.exogenous().size());
    return 1 + Math.floorDiv(endRow - minRowCount, ROWS_PER_LAG);
  }

  private boolean isConstant(int column) {
    double first = differenced[0][column];
    // The rounding error of a difference scales with the levels.
    double magnitude =
        Math.max(
            Math.abs(design.levels[0][column]),
            Math.abs(design.levels[differenced.length - 1][column]));
    for (double[] row : differenced) {
      if (Math.abs(row[column] - first) > CONSTANT_TOLERANCE * magnitude) {
        return false;
      }
    }
    return true;
  }

  private UnivariateArEstimator.Fit createConstantFit(int column) {
    var terms = new double[1 + design.getRegressorCount()];
    terms[0] = differenced[0][column];
    return new UnivariateArEstimator.Fit(
        new Autoregression(1, new double[0], terms, new double[1]), 0);
  }

  /**
   * Returns the configured lag count or, for {@code auto}, the one with the highest ELBO on the
   * same rows.
   */
  public static int chooseLags(
      DesignMatrix design, int endRow, Device device, Consumer<String> notices) {
    return chooseLags(List.of(design), endRow, Integer.MAX_VALUE, device, notices).getFirst();
  }

  /**
   * Chooses the lag count of each design. All have the same options, and their fits are batched.
   * The search tries at most {@code maxLags}.
   */
  public static List<Integer> chooseLags(
      List<DesignMatrix> designs,
      int endRow,
      int maxLags,
      Device device,
      Consumer<String> notices) {
    int givenLags = designs.getFirst().options.lags();
    if (givenLags != FitOptions.AUTO) {
      return Collections.nCopies(designs.size(), givenLags);
    }
    List<Estimator> maxLagEstimators =
        mapTasks(
            device.hostThreads(),
            designs.size(),
            index ->
                new Estimator(
                    designs.get(index),
                    endRow,
                    Math.max(1, Math.min(maxLags, getLagLimit(designs.get(index), endRow)))));
    Iterator<Integer> bestLags =
        LagSearch.findBestLags(device, createProblems(maxLagEstimators, null, device)).iterator();
    var chosen = new ArrayList<Integer>();
    for (Estimator estimator : maxLagEstimators) {
      chosen.add(estimator.networkColumns.isEmpty() ? 1 : bestLags.next());
      if (!estimator.networkColumns.isEmpty()) {
        notices.accept(
            "Chose %s, of 1 to %d"
                .formatted(TextUtils.formatCount(chosen.getLast(), "lag"), estimator.lagCount));
      }
    }
    return chosen;
  }

  private static int getLagLimit(DesignMatrix design, int endRow) {
    return IntStream.of(
            design.panel.timeGrid().getDefaultMaxLags(),
            endRow / ROWS_PER_AUTO_LAG,
            getMaxLags(design, endRow),
            Limits.SERIES_TIMES_LAGS / design.panel.series().size())
        .min()
        .orElseThrow();
  }

  /** A problem for each estimator that has a network. */
  private static List<FitProblem> createProblems(
      List<Estimator> estimators, @Nullable FitResult start, Device device) {
    List<Estimator> networks =
        estimators.stream().filter(estimator -> !estimator.networkColumns.isEmpty()).toList();
    return mapTasks(
        device.hostThreads(),
        networks.size(),
        index -> {
          Estimator estimator = networks.get(index);
          Posterior warmStart =
              start != null && start.networkColumns().equals(estimator.networkColumns)
                  ? start.posterior()
                  : null;
          return estimator.createProblem().withStart(warmStart);
        });
  }

  /**
   * Fits all estimators as a batch. {@code start} is the warm start of those with the same network
   * columns.
   */
  public static List<FitResult> fit(
      List<Estimator> estimators, @Nullable FitResult start, Device device) {
    return fit(estimators, start, device, problems -> VbNar.fit(device, problems));
  }

  /**
   * Fits a batch from a cold start, and corrects its edge probabilities.
   *
   * @param isCoarse whether to stop once the graph has converged, but the ELBO has not
   */
  public static List<FitResult> fitCollapsed(
      List<Estimator> estimators, boolean isCoarse, Device device) {
    ConvergenceSettings settings =
        isCoarse ? ConvergenceSettings.COARSE : ConvergenceSettings.DEFAULT;
    return fit(
        estimators, null, device, problems -> VbNar.fitCollapsed(device, problems, settings));
  }

  private static List<FitResult> fit(
      List<Estimator> estimators,
      @Nullable FitResult start,
      Device device,
      Function<List<FitProblem>, List<Posterior>> variationalFitter) {
    List<FitProblem> problems = createProblems(estimators, start, device);
    Iterator<Posterior> fits =
        estimators.stream()
                .anyMatch(estimator -> estimator.design.options.method() == FitOptions.Method.GIBBS)
            ? VbNar.sample(device, problems, GibbsSampler.DEFAULT_SWEEP_COUNT).iterator()
            : variationalFitter.apply(problems).iterator();
    var fitResults = new ArrayList<FitResult>();
    for (Estimator estimator : estimators) {
      Posterior posterior = estimator.networkColumns.isEmpty() ? null : fits.next();
      fitResults.add(
          new FitResult(
              estimator.lagCount, estimator.networkColumns, posterior, estimator.exactModels));
    }
    return fitResults;
  }

  /** Returns the columns that are neither constant nor exactly predictable. */
  public List<Integer> getNetworkColumns() {
    return networkColumns;
  }

  public List<SubModel> getExactModels() {
    return exactModels;
  }

  public FitResult fit(Device device) {
    return fit(List.of(this), null, device).getFirst();
  }

  /** Reports the series that are excluded from the network. */
  public void reportExclusions(Consumer<String> notices) {
    boolean isDifferenced = design.options.difference() > 0;
    var constants = new ArrayList<String>();
    var predictable = new ArrayList<String>();
    for (SubModel subModel : exactModels) {
      String name = design.panel.series().get(subModel.columns().getFirst());
      boolean isConstant =
          subModel.model().getLagCount() == 0
              && (!isDifferenced || subModel.model().terms()[0] == 0);
      (isConstant && design.options.difference() < 2 ? constants : predictable).add(name);
    }
    if (!constants.isEmpty()) {
      notices.accept(
          "Constant, and forecast as that constant: " + MessageFormatter.formatNames(constants));
    }
    if (!predictable.isEmpty()) {
      notices.accept(
          "Left out of the network, since its own past predicts it exactly: "
              + MessageFormatter.formatNames(predictable));
    }
  }

  private FitProblem createProblem() {
    List<String> names = networkColumns.stream().map(design.panel.series()::get).toList();
    return FitProblem.of(
            DesignMatrix.copySubmatrix(differenced, 0, differenced.length, networkColumns),
            lagCount)
        .withSegments(SegmentPartitioner.partition(design.options.grouping(), names))
        .withRegressors(design.getRegressorCount() == 0 ? null : regressors);
  }

  /** A least-squares autoregression of each series alone, with the same lags and regressors. */
  public List<SubModel> fitBaseline() {
    var arEstimator = new UnivariateArEstimator(differenced, regressors, lagCount);
    var subModels = new ArrayList<>(exactModels);
    networkColumns.forEach(
        column -> subModels.add(new SubModel(List.of(column), arEstimator.fit(column).model())));
    return subModels;
  }
}
