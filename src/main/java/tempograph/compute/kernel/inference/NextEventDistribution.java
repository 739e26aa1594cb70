package tempograph.compute.kernel.inference;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tempograph.math.ArrayMath;

/**
 * The joint distribution of the next event's wait and type up to a horizon, by adaptive quadrature
 * in log time. It evaluates only cumulative hazards, so each cell's probability is exact, even for
 * a narrow peak, and the types' probabilities sum to the total. A cell's probability is split among
 * the types in proportion to their cumulative hazard increments.
 */
public final class NextEventDistribution {
  /** The first cell has no midpoint in log time, so it is split at its end divided by this. */
  private static final double FIRST_CELL_DIVISOR = 16;

  private static final int MAX_CELL_COUNT = 2048;
  private static final double MIN_RELATIVE_WIDTH = 1e-9;
  private static final double MAX_CUMULATIVE_HAZARD = 1e100;

  /** Caps a cell's hazard increment in its error estimate, so that far tails are not refined. */
  private static final double MAX_ERROR_HAZARD = 100;

  // A cell is split while its error bound exceeds these tolerances. Actual errors are far smaller.
  private static final double PROBABILITY_TOLERANCE = 0.05;
  private static final double MEAN_TOLERANCE = 0.05;
  private static final double MAX_MEDIAN_CELL_RATIO = 1.3;
  private static final double FINE_PROBABILITY_TOLERANCE = 5e-4;
  private static final double MAX_TYPE_FRACTION = 1.0 / 64;
  private static final double ABSOLUTE_TOLERANCE = 1e-8;

  /** The nodes of the two-point Gauss rule on [0, 1]. */
  private static final double[] GAUSS_NODES = {0.5 - 0.5 / Math.sqrt(3), 0.5 + 0.5 / Math.sqrt(3)};

  @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
  private record Knot(double time, double[] cumulativeHazards, double total) {}

  private record Cell(Knot from, Knot to, double probability) {
    Cell(Knot from, Knot to) {
      this(from, to, Math.exp(-from.total) * -Math.expm1(from.total - to.total));
    }

    double getHazardIncrement() {
      return to.total - from.total;
    }

    double getProbability(int type) {
      return probability > 0
          ? probability
              * (to.cumulativeHazards[type] - from.cumulativeHazards[type])
              / getHazardIncrement()
          : 0;
    }

    /** Bounds the error of the types' probabilities, as survival decreases across the cell. */
    double estimateProbabilityError() {
      return probability * Math.min(getHazardIncrement(), MAX_ERROR_HAZARD);
    }

    /** Interpolates the cumulative hazard as a power of the wait; exact for a constant rate. */
    double interpolateWait(double total) {
      if (from.total == 0) {
        return from.time + (to.time - from.time) * total / to.total;
      }
      double fraction = Math.log(total / from.total) / Math.log(to.total / from.total);
      return from.time * Math.pow(to.time / from.time, fraction > 0 ? Math.min(fraction, 1) : 0);
    }

    double computeMeanWait() {
      double decrease = Math.expm1(-getHazardIncrement());
      double sum = 0;
      for (double fraction : GAUSS_NODES) {
        sum += interpolateWait(from.total - Math.log1p(fraction * decrease));
      }
      return sum / GAUSS_NODES.length;
    }
  }

  private final HazardFunction hazards;
  private final int typeCount;
  private final Knot last;
  private List<Cell> cells;

  private NextEventDistribution(HazardFunction hazards, int typeCount, double horizon) {
    this.hazards = hazards;
    this.typeCount = typeCount;
    var start = new Knot(0, new double[typeCount], 0);
    last = horizon > 0 ? createKnot(horizon, start, null) : start;
    cells = List.of(new Cell(start, last));
  }

  /**
   * Accurate enough for the median, and the mean capped at {@code waitCap}. It takes 20 to 30
   * evaluations.
   */
  public static NextEventDistribution integrateCoarse(
      HazardFunction hazards, int typeCount, double horizon, double waitCap) {
    var next = new NextEventDistribution(hazards, typeCount, horizon);
    if (waitCap < horizon) {
      Knot start = next.cells.getFirst().from;
      Knot capped = next.createKnot(waitCap, start, next.last);
      next.cells = List.of(new Cell(start, capped), new Cell(capped, next.last));
    }
    next.refineCells(() -> next.createCoarseCriterion(waitCap));
    return next;
  }

  /** Accurate enough for the quantiles of each type, including rare types. */
  public static NextEventDistribution integrateFine(
      HazardFunction hazards, int typeCount, double horizon) {
    var next = new NextEventDistribution(hazards, typeCount, horizon);
    next.refineCells(next::createFineCriterion);
    return next;
  }

  /** The probability of an event within the horizon. */
  public double getEventProbability() {
    return -Math.expm1(-last.total);
  }

  /** The probability of no event within the horizon. */
  public double getSurvival() {
    return Math.exp(-last.total);
  }

  /** For each type, the probability that the next event has it and is within the horizon. */
  public double[] getTypeProbabilities() {
    var probabilities = new double[typeCount];
    for (Cell cell : cells) {
      for (int type = 0; type < typeCount; type++) {
        probabilities[type] += cell.getProbability(type);
      }
    }
    return probabilities;
  }

  /** The waits at which the cells end, ascending. */
  public double[] getCellEnds() {
    return cells.stream().mapToDouble(cell -> cell.to.time).toArray();
  }

  /** The probability that the next event is of {@code type}, and comes by each cell's end. */
  public double[] getCumulativeProbabilities(int type) {
    var probabilities = new double[cells.size()];
    double sum = 0;
    for (int index = 0; index < probabilities.length; index++) {
      sum += cells.get(index).getProbability(type);
      probabilities[index] = sum;
    }
    return probabilities;
  }

  /**
   * The distribution given that the event is within the horizon, with waits capped at {@code
   * waitCap}.
   */
  public NextEventSummary summarize(double waitCap) {
    double[] probabilities = getTypeProbabilities();
    double sum = ArrayMath.sum(probabilities);
    for (int type = 0; type < typeCount && sum > 0; type++) {
      probabilities[type] /= sum;
    }
    return new NextEventSummary(probabilities, getMeanWait(waitCap), getMedianWait());
  }

  /** The mean of the wait capped at {@code waitCap}, given that the event is within the horizon. */
  public double getMeanWait(double waitCap) {
    double sum = 0;
    for (Cell cell : cells) {
      if (cell.probability > 0) {
        sum += cell.probability * (cell.from.time >= waitCap ? waitCap : cell.computeMeanWait());
      }
    }
    return last.total == 0 ? Math.min(last.time, waitCap) : sum / getEventProbability();
  }

  /** The median wait, given an event within the horizon. */
  public double getMedianWait() {
    double total = getMedianTotal();
    for (Cell cell : cells) {
      if (cell.to.total > total) {
        return cell.interpolateWait(total);
      }
    }
    return last.time;
  }

  private double getMedianTotal() {
    return -Math.log1p(-getEventProbability() / 2);
  }

  private Predicate<Cell> createCoarseCriterion(double waitCap) {
    double sum = 0;
    for (Cell cell : cells) {
      sum += cell.probability * Math.min(Math.sqrt(cell.from.time * cell.to.time), waitCap);
    }
    double maxMeanError = MEAN_TOLERANCE * sum;
    double maxProbabilityError = PROBABILITY_TOLERANCE * getEventProbability();
    double median = getMedianTotal();
    return cell ->
        cell.estimateProbabilityError() > maxProbabilityError
            || cell.probability * (Math.min(cell.to.time, waitCap) - cell.from.time) > maxMeanError
            || (cell.from.total <= median
                && median < cell.to.total
                && cell.to.time > MAX_MEDIAN_CELL_RATIO * cell.from.time);
  }

  private Predicate<Cell> createFineCriterion() {
    double[] probabilities = getTypeProbabilities();
    double probability = getEventProbability();
    return cell -> {
      for (int type = 0; type < typeCount; type++) {
        if (cell.getProbability(type)
            > MAX_TYPE_FRACTION * probabilities[type] + ABSOLUTE_TOLERANCE * probability) {
          return true;
        }
      }
      return cell.estimateProbabilityError() > FINE_PROBABILITY_TOLERANCE * probability;
    };
  }

  /** The criterion is rebuilt in each round, because its tolerances depend on the current cells. */
  private void refineCells(Supplier<Predicate<Cell>> createCriterion) {
    for (int previousCellCount = 0;
        previousCellCount < cells.size() && cells.size() < MAX_CELL_COUNT; ) {
      previousCellCount = cells.size();
      Predicate<Cell> needsSplit = createCriterion.get();
      var refinedCells = new ArrayList<Cell>(2 * previousCellCount);
      for (Cell cell : cells) {
        double from = cell.from.time;
        double to = cell.to.time;
        double middle = from == 0 ? to / FIRST_CELL_DIVISOR : Math.sqrt(from) * Math.sqrt(to);
        if (middle - from > MIN_RELATIVE_WIDTH * from && needsSplit.test(cell)) {
          Knot knot = createKnot(middle, cell.from, cell.to);
          refinedCells.add(new Cell(cell.from, knot));
          refinedCells.add(new Cell(knot, cell.to));
        } else {
          refinedCells.add(cell);
        }
      }
      cells = refinedCells;
    }
  }

  /** Clamped between its neighbours, so that rounding gives no cell a negative probability. */
  private Knot createKnot(double wait, Knot before, @Nullable Knot after) {
    var cumulativeHazards = new double[typeCount];
    hazards.computeCumulativeHazards(wait, cumulativeHazards);
    for (int type = 0; type < typeCount; type++) {
      double upperBound = after == null ? MAX_CUMULATIVE_HAZARD : after.cumulativeHazards[type];
      cumulativeHazards[type] =
          Math.min(Math.max(cumulativeHazards[type], before.cumulativeHazards[type]), upperBound);
    }
    return new Knot(wait, cumulativeHazards, ArrayMath.sum(cumulativeHazards));
  }
}
