package tempograph.events.model.vaetpp;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.ParentAttributor;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.neural.StepTracker;

/**
 * Attributes each event's hazard under VAETPP to earlier events, by a {@link HazardDecomposition}.
 */
public final class VaetppAttributor implements ParentAttributor {
  /**
   * The fraction of an event's hazard that is due to the event of {@code sender} at {@code time}.
   */
  public record Share(int sender, double time, double fraction) {}

  /** Calls may come from several threads; those for one sequence are sequential. */
  public interface ShareSink {
    /** The rest of the event's hazard is the background's. */
    void acceptShares(int sequence, int event, List<Share> shares);
  }

  /** Calls come as for a {@link ShareSink}. */
  public interface SuppressionSink {
    /** {@code count} is negative where the event of {@code sender} at {@code time} excites. */
    void acceptSuppression(int sequence, int receiver, int sender, double time, double count);
  }

  /** An older clock would be evaluated at an age that it hardly reached in training. */
  private static final double SHARE_DEPTH = 4;

  /** A type's own clock has all the error of its renewal distribution, so its floor is higher. */
  private static final double OWN_FLOOR_FACTOR = 2;

  private static final double SUPPRESSION_DEPTH = 0.5;

  /** Its multiples modulo 1 are evenly distributed. */
  private static final double GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

  private final NetworkWeights network;
  private final List<Double> meanRates;

  /** {@code meanRates} are the training log's, by type. */
  public VaetppAttributor(NetworkWeights network, List<Double> meanRates) {
    this.network = network;
    this.meanRates = meanRates;
  }

  @Override
  public void attributeEvents(List<EventSequence> sequences, Device device, Sink sink) {
    computeShares(
        sequences,
        device,
        (sequence, event, shares) -> {
          int parent = NO_PARENT;
          double largest = 1 - shares.stream().mapToDouble(Share::fraction).sum();
          for (Share share : shares) {
            if (share.fraction > largest) {
              largest = share.fraction;
              int index = Arrays.binarySearch(sequences.get(sequence).times(), share.time);
              parent = index >= 0 ? index : INITIAL_EVENT;
            }
          }
          sink.acceptParent(sequence, event, parent, largest);
        });
  }

  /** Calls {@code sink} for each scored event. */
  public void computeShares(List<EventSequence> sequences, Device device, ShareSink sink) {
    traceSteps(
        sequences,
        device,
        (index, step, decomposition) -> {
          EventSequence sequence = sequences.get(index);
          if (step < sequence.getEventCount()) {
            var collector = new ShareCollector(sequence.types()[step]);
            decomposition.visitEvents(
                sequence.types()[step], sequence.times()[step], SHARE_DEPTH, collector);
            sink.acceptShares(index, step, collector.shares);
          }
        });
  }

  /**
   * Estimates the events of {@code receivers} that each sender's events suppress while they are the
   * latest that the receiver heard, from one point in each step.
   */
  public void computeSuppression(
      List<EventSequence> sequences, int[] receivers, Device device, SuppressionSink sink) {
    traceSteps(
        sequences,
        device,
        (index, step, decomposition) -> {
          EventSequence sequence = sequences.get(index);
          double time = sequence.start(step) + (step + 1) * GOLDEN_RATIO % 1 * sequence.gap(step);
          if (time <= sequence.start(step)) {
            return;
          }
          for (int receiver : receivers) {
            decomposition.visitEvents(
                receiver,
                time,
                SUPPRESSION_DEPTH,
                (sender, senderTime, hazardAfter, hazardBefore) ->
                    sink.acceptSuppression(
                        index,
                        receiver,
                        sender,
                        senderTime,
                        sequence.weight() * sequence.gap(step) * (hazardBefore - hazardAfter)));
          }
        });
  }

  private void traceSteps(
      List<EventSequence> sequences,
      Device device,
      StepTracker.Observer<HazardDecomposition> observer) {
    try (var runner = new VaetppRunner(device, network)) {
      runner.traceSteps(
          sequences,
          _ -> () -> new HazardDecomposition(network.architecture(), meanRates),
          observer);
    }
  }

  /**
   * An event's share is the decrease of the running minimum of the hazard when it is removed.
   *
   * <p>A mixture of log-normals underestimates a constant hazard at a large age, which would give
   * parents to the events of a Poisson process. So the background's share is at least the square of
   * the mean rate over the hazard: all of an average hazard, and 1 % of one that is ten times as
   * high.
   */
  private final class ShareCollector implements HazardDecomposition.Visitor {
    final List<Share> shares = new ArrayList<>();
    private final int receiver;
    private double totalHazard = Double.NaN;
    private double remainingFraction = 1;

    ShareCollector(int receiver) {
      this.receiver = receiver;
    }

    @Override
    public void visitEvent(int sender, double time, double hazardAfter, double hazardBefore) {
      if (Double.isNaN(totalHazard)) {
        totalHazard = hazardAfter;
      }
      double floor = Math.pow(meanRates.get(receiver) / totalHazard, 2);
      double fraction = Math.max(hazardBefore / totalHazard, floor);
      double share =
          remainingFraction
              - (sender == receiver ? Math.max(fraction, OWN_FLOOR_FACTOR * floor) : fraction);
      if (share > 0) {
        shares.add(new Share(sender, time, share));
      }
      if (fraction < remainingFraction) {
        remainingFraction = fraction;
      }
    }
  }
}
