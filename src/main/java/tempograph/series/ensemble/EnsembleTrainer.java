package tempograph.series.ensemble;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.io.Progress;
import tempograph.series.FitOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.SeriesColumns;
import tempograph.series.var.SpectralRadiusEstimator;
import tempograph.series.vbnar.Estimator;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.SparseRegression;
import tempograph.series.vbnar.SweepProgress;

/**
 * Fits every member twice: on all training rows, and without the last quarter, on which the weights
 * and the intervals are validated.
 */
public final class EnsembleTrainer {
  private static final int ROWS_PER_VALIDATION_ROW = 4;
  private static final int MIN_VALIDATION_ROWS = 6, MAX_VALIDATION_ROWS = 2000;

  /** The validated horizon covers a day of intraday rows, within these limits. */
  private static final int MIN_VALIDATED_STEPS = 12, MAX_VALIDATED_STEPS = 48;

  /** The validation rows must hold this many horizons. */
  private static final int MIN_HORIZONS = 3;

  /**
   * The network's cost is cubic in the series count. Past this count it is fitted once, for the
   * graph alone, and the forecast has the cross effects of the other members.
   */
  private static final int MAX_VALIDATED_NETWORK_SERIES = 128;

  private static final int STAGE_COUNT = MemberSpec.values().length + 1;

  /**
   * An ensemble, and its network's fit.
   *
   * @param spectralRadius of the network's stationary forms
   */
  public record Result(Ensemble ensemble, int lagCount, double spectralRadius) {}

  private final AlignedPanel panel;
  private final List<Integer> columns;
  private final Device device;
  private final Progress progress;
  private final Structure structure;

  /** All training rows, and then the rows before the validation rows, if there are any. */
  private final List<SeriesColumns> datasets = new ArrayList<>();

  private int finishedStageCount;

  /**
   * Chooses the transforms and the seasons of {@code columns}, from the rows before {@code endRow}.
   *
   * @param usesNetwork false leaves out every effect between series, to measure what they add
   */
  public EnsembleTrainer(
      AlignedPanel panel,
      List<Integer> columns,
      int endRow,
      FitOptions options,
      boolean usesNetwork,
      Device device,
      Progress progress) {
    this.panel = panel;
    this.columns = columns;
    this.device = device;
    this.progress = progress;
    datasets.add(SeriesColumns.of(panel, columns, endRow, 0));
    structure = Structure.detect(datasets.getFirst(), panel.timeGrid(), options, usesNetwork);
    int validationRowCount = Math.min(endRow / ROWS_PER_VALIDATION_ROW, MAX_VALIDATION_ROWS);
    if (validationRowCount >= MIN_VALIDATION_ROWS
        && endRow - validationRowCount >= options.leastRows(panel.exogenous().size())) {
      datasets.add(SeriesColumns.of(panel, columns, endRow - validationRowCount, 0));
    }
  }

  public Result train() {
    boolean isWide = columns.size() > MAX_VALIDATED_NETWORK_SERIES;
    List<NetworkFit> networkFits =
        datasets.stream()
            .limit(isWide ? 1 : datasets.size())
            .map(data -> new NetworkFit(data, structure, panel, columns, device))
            .toList();
    int lagCount =
        SweepProgress.track(
            progress, () -> networkFits.getFirst().chooseLags(device, progress::notice));
    // By member, and then by dataset.
    var members = new ArrayList<>(List.of(fitNetworkMembers(networkFits, lagCount, isWide)));
    for (MemberSpec spec : MemberSpec.values()) {
      members.add(fitRidgeMembers(spec));
      finishStage();
    }
    double spectralRadius =
        ((NetworkDynamics) members.getFirst().getFirst().dynamics())
            .toIntegratedNetwork()
            .map(network ->
                SpectralRadiusEstimator.estimate(network.expandFactor(), device.hostThreads()))
            .orElse(0.0);
    Ensemble ensemble =
        combine(
            members.stream().map(List::getFirst).toList(),
            members.stream().map(List::getLast).toList(),
            structure.usesNetwork() && !isWide && spectralRadius <= 1);
    finishStage();
    return new Result(ensemble, lagCount, spectralRadius);
  }

  private List<Member> fitNetworkMembers(List<NetworkFit> fits, int lagCount, boolean isWide) {
    List<Estimator> estimators = fits.stream().map(fit -> fit.createEstimator(lagCount)).toList();
    List<FitResult> results =
        SweepProgress.track(progress, () -> Estimator.fitCollapsed(estimators, isWide, device));
    return IntStream.range(0, fits.size())
        .mapToObj(index -> fits.get(index).finish(results.get(index)))
        .toList();
  }

  private void finishStage() {
    progress.step(++finishedStageCount, STAGE_COUNT);
  }

  /** Returns the member of each dataset. Their cross effects are fitted as one batch. */
  private List<Member> fitRidgeMembers(MemberSpec spec) {
    List<RidgeFit> fits =
        datasets.stream().map(data -> new RidgeFit(spec, data, structure, device)).toList();
    Iterator<double[]> solutions =
        SparseRegression.fit(
                device, fits.stream().flatMap(fit -> fit.createCrossProblems().stream()).toList())
            .iterator();
    fits.forEach(fit -> fit.addCrossEffects(solutions));
    return FitTasks.mapFits(fits, RidgeFit::finish);
  }

  private Ensemble combine(
      List<Member> members, List<Member> validationMembers, boolean includesNetwork) {
    SeriesColumns data = datasets.getFirst();
    var prior = new PriorWeights(members.getFirst());
    double[] weights = prior.computeDefault(includesNetwork);
    Calibration calibration = Calibration.PRIOR;
    if (datasets.size() > 1) {
      int firstRow = datasets.getLast().getRowCount();
      var validation =
          new Validation(
              validationMembers,
              data,
              firstRow,
              countValidatedSteps(data.getRowCount() - firstRow));
      boolean favorsNetwork =
          includesNetwork && structure.seasons().isEmpty() && validation.isNetworkBest();
      weights = validation.computeWeights(favorsNetwork ? prior.computeFavoringNetwork() : weights);
      calibration = validation.calibrate(weights);
    }
    Combination combination = new Combination(members, weights).prune();
    return new Ensemble(
        columns,
        combination,
        NoiseModel.estimate(new CombinedForecaster(combination, data), data.getRowCount()),
        calibration,
        Arrays.stream(data.values()).map(ValueRange::infer).toList());
  }

  private int countValidatedSteps(int validationRowCount) {
    double rowsPerDay = panel.timeGrid().getRowsPerDay();
    return Math.min(
        validationRowCount / MIN_HORIZONS,
        Math.clamp((long) rowsPerDay, MIN_VALIDATED_STEPS, MAX_VALIDATED_STEPS));
  }
}
