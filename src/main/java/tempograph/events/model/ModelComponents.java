package tempograph.events.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.TrainOptions;
import tempograph.events.Variant;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.model.hawkes.HawkesEstimator;
import tempograph.events.model.hawkes.HawkesProcess;
import tempograph.events.model.poisson.PoissonProcess;

/**
 * A fitted model with its type names, its preprocessing and its baselines.
 *
 * @param poisson the constant rates of the same training split
 * @param hawkes the Hawkes process of the same training split, or null
 * @param countScales by type, the factor from a summed cumulative hazard to an expected count; see
 *     {@code CountCalibrator}
 */
public record ModelComponents(
    List<String> types,
    PreprocessingConfig preprocessing,
    PointProcess process,
    PoissonProcess poisson,
    @Nullable HawkesProcess hawkes,
    List<Double> countScales) {
  private static final String COUNT_SCALES = "count_scales";

  /** The maximum sample size of a Hawkes process that is only a baseline. */
  private static final long BASELINE_EVENT_LIMIT = 50_000;

  /** Fits the model and the Poisson baseline. */
  public static FitResult<ModelComponents> fit(
      List<String> types, PreprocessingConfig preprocessing, FitContext context) {
    FitResult<? extends PointProcess> result = context.spec().getDefinition().fit(context);
    PoissonProcess baseline = PoissonProcess.fit(context.countSummary(), types.size());
    return result.withModel(
        new ModelComponents(
            types,
            preprocessing,
            result.model(),
            baseline,
            null,
            Collections.nCopies(types.size(), 1.0)));
  }

  /** Adds a Hawkes baseline, except to a Poisson model. A Hawkes model is its own baseline. */
  public ModelComponents withHawkesBaseline(List<EventSequence> training, TrainOptions options) {
    HawkesProcess hawkesBaseline =
        switch (process) {
          case PoissonProcess _ -> null;
          case HawkesProcess self -> self;
          default ->
              HawkesEstimator.of(ModelSpec.of(options, types.size(), preprocessing), false)
                  .fitSample(training, BASELINE_EVENT_LIMIT, options.seed());
        };
    return new ModelComponents(types, preprocessing, process, poisson, hawkesBaseline, countScales);
  }

  public ModelComponents withProcess(PointProcess other) {
    return new ModelComponents(types, preprocessing, other, poisson, hawkes, countScales);
  }

  public ModelComponents withCountScales(List<Double> scales) {
    return new ModelComponents(types, preprocessing, process, poisson, hawkes, scales);
  }

  /** This model with the further types at the end of {@code allTypes}. */
  public ModelComponents addTypes(
      List<String> allTypes, PreprocessingConfig config, ModelSpec spec) {
    var scales = new ArrayList<>(countScales);
    scales.addAll(Collections.nCopies(allTypes.size() - types.size(), 1.0));
    return new ModelComponents(
        allTypes,
        config,
        process.addTypes(spec),
        poisson.addTypes(spec),
        hawkes == null ? null : hawkes.addTypes(spec),
        List.copyOf(scales));
  }

  /** Continues the fit of the model and of its baselines. */
  public FitResult<ModelComponents> refit(FitContext context, PriorData prior) {
    FitResult<? extends PointProcess> result = process.refit(context, prior, poisson.rates());
    HawkesProcess hawkesBaseline =
        result.model() instanceof HawkesProcess self
            ? self
            : hawkes == null
                ? null
                : HawkesEstimator.of(context.spec(), false)
                    .withPrior(hawkes, prior, poisson.rates())
                    .fitSample(
                        context.training(), BASELINE_EVENT_LIMIT, context.spec().options().seed());
    return result.withModel(
        new ModelComponents(
            types,
            preprocessing,
            result.model(),
            poisson.update(context.countSummary(), prior),
            hawkesBaseline,
            countScales));
  }

  public static ModelComponents read(
      List<String> types, PreprocessingConfig preprocessing, ModelReader reader) {
    PointProcess process = reader.spec().getDefinition().read(reader);
    return new ModelComponents(
        types,
        preprocessing,
        process,
        new PoissonProcess.Definition().read(reader),
        process instanceof HawkesProcess self
            ? self
            : HawkesProcess.isStoredIn(reader) ? new HawkesProcess.Definition().read(reader) : null,
        reader.hasTensor(COUNT_SCALES)
            ? Arrays.stream(reader.readDoubles(COUNT_SCALES, types.size())).boxed().toList()
            : Collections.nCopies(types.size(), 1.0));
  }

  public void write(ModelWriter writer) {
    process.write(writer);
    if (countScales.stream().anyMatch(scale -> scale != 1)) {
      writer.putVector(COUNT_SCALES, countScales);
    }
    getBaselines().values().forEach(baselineProcess -> baselineProcess.write(writer));
  }

  public Map<Variant, PointProcess> getBaselines() {
    Map<Variant, PointProcess> baselines = new EnumMap<>(Variant.class);
    baselines.put(Variant.POISSON, poisson);
    if (hawkes != null) {
      baselines.put(Variant.HAWKES, hawkes);
    }
    return baselines;
  }

  public WindowPeriod getWindowPeriod() {
    return WindowPeriod.of(preprocessing);
  }
}
