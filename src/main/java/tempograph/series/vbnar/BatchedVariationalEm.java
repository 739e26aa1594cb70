package tempograph.series.vbnar;

import static tempograph.compute.kernel.variational.FitTasks.mapFits;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalKernels;

/**
 * Variational EM for fits of one shape, in lockstep. A finished fit is left out of the kernels. All
 * matrices stay on the device; per sweep, the host reads six scalars of each fit and writes four.
 */
final class BatchedVariationalEm {
  /** A posterior, and the ELBO after each sweep that led to it. */
  record Result(Posterior posterior, List<Double> elbos) {}

  private final VariationalKernels kernels;
  private final int threadsPerFit;
  private final ProblemShape shape;
  private final EmWorkspace workspace;
  private final List<ElboOptimizerState> states;

  BatchedVariationalEm(
      VariationalKernels kernels,
      List<PermutedProblem> permutedProblems,
      ConvergenceSettings settings,
      int threadsPerFit) {
    this.kernels = kernels;
    this.threadsPerFit = threadsPerFit;
    shape = ProblemShape.of(permutedProblems.getFirst().problem, settings.sortsSeries());
    workspace = new EmWorkspace(kernels, shape);
    states =
        permutedProblems.stream()
            .map(permuted -> new ElboOptimizerState(permuted, settings))
            .toList();
  }

  void run() {
    workspace.load(states.stream().map(state -> state.permuted).toList());
    int[] allFits = IntStream.range(0, states.size()).toArray();
    for (int[] activeFits = allFits;
        activeFits.length > 0;
        activeFits = filterFits(activeFits, fit -> !fit.isFinished())) {
      runIteration(activeFits);
      SweepProgress.recordSweep();
    }
  }

  private void runIteration(int[] activeFits) {
    List<ElboOptimizerState> fits = Arrays.stream(activeFits).mapToObj(states::get).toList();
    // A fit whose last sweep was reverted keeps the precision of the sweep before it.
    runSelected(filterFits(activeFits, fit -> !fit.isReverted()), workspace::updatePrecision);
    kernels.select(activeFits);
    workspace.setPriors(fits.stream().map(fit -> fit.getParameters().prior()).toList());
    workspace.extrapolate(fits.stream().map(fit -> new double[] {fit.getMomentum()}).toList());
    runSelected(filterFits(activeFits, ElboOptimizerState::hasMomentum), workspace::applyJointStep);
    kernels.select(activeFits);
    workspace.runSweep();
    workspace.updateNoise();
    double[] logDeterminants = workspace.factorNoise();
    List<double[]> sums =
        kernels.read(workspace.sweep.sums().block(0, 0, 1, CoordinateUpdateBuffers.SPECTRUM));
    for (int index = 0; index < activeFits.length; index++) {
      ElboOptimizerState fit = fits.get(index);
      fit.recordSweep(
          MStepEstimates.compute(fit.permuted, shape, logDeterminants[index], sums.get(index)));
    }
  }

  private int[] filterFits(int[] fits, Predicate<ElboOptimizerState> condition) {
    return Arrays.stream(fits).filter(fit -> condition.test(states.get(fit))).toArray();
  }

  private void runSelected(int[] fits, Runnable launches) {
    if (fits.length > 0) {
      kernels.select(fits);
      launches.run();
    }
  }

  List<MStepEstimates> getParameters() {
    return states.stream().map(ElboOptimizerState::getParameters).toList();
  }

  /** A fit's last sweep is never reverted, so the device holds its final state. */
  List<Result> readResults() {
    List<Result> results = new ArrayList<>();
    workspace.forEachChunk(
        states, workspace.sweep.mean().size(), chunk -> results.addAll(readSelected(chunk)));
    return results;
  }

  /** Returns the posteriors, with {@link CollapsedInclusion} if there is no grouping. */
  List<Posterior> readCollapsedPosteriors() {
    List<Posterior> posteriors = readResults().stream().map(Result::posterior).toList();
    if (shape.isGrouped()) {
      return posteriors;
    }
    List<CollapsedInclusion.State> finalStates = workspace.readFinalStates();
    return mapFits(
        states.size(),
        fit ->
            posteriors
                .get(fit)
                .withEdgeProbabilities(
                    new PosteriorRescaler(states.get(fit), threadsPerFit)
                        .restoreOrder(
                            CollapsedInclusion.compute(
                                finalStates.get(fit), shape, threadsPerFit))));
  }

  /** Runs a {@link GibbsSampler} from each finished fit. */
  List<Posterior> samplePosteriors(int sweepCount) {
    kernels.select(IntStream.range(0, states.size()).toArray());
    List<double[]> moments = kernels.read(workspace.moments);
    List<double[]> means = kernels.read(workspace.sweep.mean());
    return mapFits(
        states.size(),
        fit ->
            new GibbsSampler(states.get(fit), shape, moments.get(fit), means.get(fit))
                .run(sweepCount));
  }

  private List<Result> readSelected(List<ElboOptimizerState> selected) {
    CoordinateUpdateBuffers sweep = workspace.sweep;
    List<double[]> inclusions = kernels.read(sweep.inclusion());
    List<double[]> slabMeans = kernels.read(sweep.slabMean());
    List<double[]> gramDiagonals = kernels.read(sweep.gram().diagonal());
    List<double[]> noises = kernels.read(workspace.noise);
    List<double[]> settings = kernels.read(sweep.settings());
    List<double[]> bases = shape.isGrouped() ? kernels.read(sweep.basis()) : List.of();
    return mapFits(
        selected.size(),
        fit -> {
          ElboOptimizerState state = selected.get(fit);
          double[] basis = shape.isGrouped() ? bases.get(fit) : new double[0];
          var variances = new SlabVariances(shape, settings.get(fit), basis);
          Posterior posterior =
              new PosteriorRescaler(state, threadsPerFit)
                  .createPosterior(
                      inclusions.get(fit),
                      slabMeans.get(fit),
                      (values, row) ->
                          variances.computeRow(row, gramDiagonals.get(fit)[row], values),
                      noises.get(fit));
          return new Result(posterior, state.getElbos());
        });
  }
}
