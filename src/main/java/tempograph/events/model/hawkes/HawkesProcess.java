package tempograph.events.model.hawkes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Limits;
import tempograph.events.model.FitContext;
import tempograph.events.model.FitResult;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.ModelDefinition;
import tempograph.events.model.ModelReader;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.ModelWriter;
import tempograph.events.model.ParentAttributor;
import tempograph.events.model.PointProcess;
import tempograph.events.model.PriorData;
import tempograph.events.model.SparseGraphSource;
import tempograph.events.model.TrainingWorkers;
import tempograph.events.model.hawkes.TriggerKernel.Statistics;

/**
 * A sparse multivariate Hawkes process. A type's rate is its background, plus each of its kernels
 * summed over the earlier events of the kernel's source.
 */
public record HawkesProcess(
    TimeBasis basis, List<Background> backgrounds, List<TriggerKernel> kernels)
    implements PointProcess, SparseGraphSource, ParentAttributor {
  /** The {@code hawkes} model. */
  public record Definition() implements ModelDefinition {
    @Override
    public FitResult<PointProcess> fit(FitContext context) {
      return context.runEstimator(() ->
          HawkesEstimator.of(context.spec(), context.isFinal())
              .fit(context.workers(), context.notices()));
    }

    @Override
    public int getMaxTypeCount() {
      return Limits.TYPES;
    }

    @Override
    public HawkesProcess read(ModelReader reader) {
      return HawkesTensors.read(reader);
    }
  }

  public static boolean isStoredIn(ModelReader reader) {
    return HawkesTensors.isStoredIn(reader);
  }

  public static HawkesProcess ofConstantRates(List<Double> rates) {
    return new HawkesProcess(
        TimeBasis.ofDecays(1, 1, new double[0]),
        rates.stream().map(Background::ofConstantRate).toList(),
        List.of());
  }

  /**
   * A process with constant backgrounds and only exponential decays.
   *
   * @param offspring by target, source and decay
   */
  static HawkesProcess ofExponentials(TimeBasis basis, double[] baseRates, double[] offspring) {
    int decayCount = basis.decays().length;
    int typeCount = baseRates.length;
    return new HawkesProcess(
        basis,
        Arrays.stream(baseRates).mapToObj(Background::ofConstantRate).toList(),
        IntStream.range(0, typeCount * typeCount)
            .mapToObj(pair -> {
              double[] weights =
                  Arrays.copyOfRange(offspring, pair * decayCount, (pair + 1) * decayCount);
              return new TriggerKernel(
                  pair % typeCount,
                  pair / typeCount,
                  WHOLE_WINDOW,
                  DelayProfile.of(weights, new double[0]),
                  Statistics.ofUntested(1));
            })
            .toList());
  }

  @Override
  public int getTypeCount() {
    return backgrounds.size();
  }

  @Override
  public void write(ModelWriter writer) {
    HawkesTensors.write(this, writer);
  }

  @Override
  public HawkesProcess addTypes(ModelSpec spec) {
    double minRate =
        backgrounds.stream()
            .mapToDouble(each -> each.constantRate() + each.cyclicRate())
            .min()
            .orElseThrow();
    var extended = new ArrayList<>(backgrounds);
    extended.addAll(
        Collections.nCopies(spec.typeCount() - getTypeCount(), Background.ofConstantRate(minRate)));
    return new HawkesProcess(basis, List.copyOf(extended), kernels);
  }

  @Override
  public FitResult<PointProcess> refit(FitContext context, PriorData prior, List<Double> rates) {
    return context.runEstimator(() ->
        HawkesEstimator.of(context.spec(), context.isFinal())
            .withPrior(this, prior, rates)
            .fit(context.workers(), context.notices()));
  }

  @Override
  public InferenceSession openSession(Device device) {
    return new HawkesRunner(this, device.hostThreads());
  }

  @Override
  public List<Edge> listEdges() {
    var edges = new ArrayList<Edge>();
    for (TriggerKernel kernel : kernels) {
      DelayProfile offspring = kernel.offspring().removeSlowDecays(basis);
      double strength = offspring.sumWeights();
      if (kernel.source() != TriggerKernel.ANY_SOURCE && strength > 0) {
        Statistics statistics = kernel.statistics();
        edges.add(
            new Edge(
                kernel.source(),
                kernel.target(),
                kernel.interval(),
                statistics.sourceFraction(),
                strength,
                delay -> offspring.integrateRate(basis, delay) / strength,
                statistics.evidence() >= 0 ? statistics.evidence() : Double.NaN,
                statistics.isTested() ? statistics.pValue() : Double.NaN,
                statistics.significant()));
      }
    }
    return edges;
  }

  @Override
  public List<Edge> estimateEdges(List<EventSequence> sequences, Device device) {
    return new HawkesEstimator(
            getTypeCount(), basis.windowLength(), basis.intervalCount(), true, null)
        .fit(TrainingWorkers.ofLocal(sequences, device.hostThreads()))
        .listEdges();
  }

  @Override
  public void attributeEvents(List<EventSequence> sequences, Device device, Sink sink) {
    new HawkesRunner(this, device.hostThreads()).attributeEvents(sequences, sink);
  }
}
