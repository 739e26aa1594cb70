package tempograph.events.model.poisson;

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
import tempograph.events.model.PointProcess;
import tempograph.events.model.PriorData;
import tempograph.events.model.hawkes.HawkesProcess;

/** The homogeneous Poisson process: a constant rate for each type. */
public record PoissonProcess(List<Double> rates) implements PointProcess {
  private static final String RATES = "constant_rates";

  /** A pseudocount, so that a type that is absent from the training split has a positive rate. */
  private static final double PRIOR_EVENTS = 0.5;

  /** The {@code poisson} model. */
  public record Definition() implements ModelDefinition {
    @Override
    public FitResult<PointProcess> fit(FitContext context) {
      return context.runEstimator(
          () -> PoissonProcess.fit(context.countSummary(), context.spec().typeCount()));
    }

    @Override
    public int getMaxTypeCount() {
      return Limits.TYPES;
    }

    @Override
    public PoissonProcess read(ModelReader reader) {
      double[] rates = reader.readDoubles(RATES, reader.spec().typeCount());
      return new PoissonProcess(Arrays.stream(rates).boxed().toList());
    }
  }

  public PoissonProcess {
    rates = List.copyOf(rates);
  }

  public static PoissonProcess fit(List<EventSequence> training, int typeCount) {
    return new PoissonProcess(Collections.nCopies(typeCount, 0.0)).update(training, PriorData.NONE);
  }

  /** The rates of {@code prior}, which are these, and of {@code training} together. */
  public PoissonProcess update(List<EventSequence> training, PriorData prior) {
    double observedTime = sumObservedTime(training);
    double[] counts = countEventsByType(training, rates.size());
    return new PoissonProcess(
        IntStream.range(0, rates.size())
            .mapToObj(type -> {
              double duration = prior.getDuration(type);
              double priorCount = duration > 0 ? rates.get(type) * duration : PRIOR_EVENTS;
              return (counts[type] + priorCount) / (observedTime + duration);
            })
            .toList());
  }

  @Override
  public PoissonProcess addTypes(ModelSpec spec) {
    var extended = new ArrayList<>(rates);
    extended.addAll(Collections.nCopies(spec.typeCount() - rates.size(), Collections.min(rates)));
    return new PoissonProcess(extended);
  }

  @Override
  public FitResult<PointProcess> refit(
      FitContext context, PriorData prior, List<Double> priorRates) {
    return context.runEstimator(() -> update(context.countSummary(), prior));
  }

  @Override
  public int getTypeCount() {
    return rates.size();
  }

  public double getTotalRate() {
    return rates.stream().mapToDouble(Double::doubleValue).sum();
  }

  @Override
  public InferenceSession openSession(Device device) {
    return HawkesProcess.ofConstantRates(rates).openSession(device);
  }

  @Override
  public void write(ModelWriter writer) {
    writer.putVector(RATES, rates);
  }

  /** The NLL per event, in closed form. */
  public double computeNll(List<EventSequence> sequences) {
    double[] counts = countEventsByType(sequences, rates.size());
    double observedTime = sumObservedTime(sequences);
    double total = 0;
    for (int type = 0; type < counts.length; type++) {
      total += rates.get(type) * observedTime - counts[type] * Math.log(rates.get(type));
    }
    return total / Arrays.stream(counts).sum();
  }

  public static double sumObservedTime(List<EventSequence> sequences) {
    return sequences.stream().mapToDouble(EventSequence::getScoredDuration).sum();
  }

  public static double[] countEventsByType(List<EventSequence> sequences, int typeCount) {
    var counts = new double[typeCount];
    for (EventSequence sequence : sequences) {
      for (int event = sequence.contextCount(); event < sequence.getEventCount(); event++) {
        counts[sequence.types()[event]] += sequence.weight();
      }
    }
    return counts;
  }
}
