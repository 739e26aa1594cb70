package tempograph.series.forecast;

import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import tempograph.math.VectorMath;
import tempograph.series.data.DesignMatrix;
import tempograph.series.ensemble.Ensemble;
import tempograph.series.var.ImpulseResponseIterator;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.var.ShockMatrix;
import tempograph.series.vbnar.Posterior;
import tempograph.series.vbnar.PosteriorSampler;
import tempograph.series.vbnar.SubModel;

/**
 * Computes predictive distributions. For VB-NAR alone they are normal in levels: the variance is
 * that of the noise, which is exact, plus that of the forecast itself over posterior samples of the
 * coefficients. An ensemble supplies its own.
 */
public final class Forecaster {
  private static final int SAMPLE_COUNT = 200;

  private final DesignMatrix design;
  private final FittedModel model;
  private final int horizon;
  private final @Nullable PosteriorSampler sampler;

  /** By series and step. */
  private final double[][] noiseVariance;

  public Forecaster(DesignMatrix design, FittedModel model, int horizon) {
    this.design = design;
    this.model = model;
    this.horizon = horizon;
    Posterior posterior = model.fitResult().posterior();
    sampler =
        posterior == null || model.ensemble() != null ? null : new PosteriorSampler(posterior);
    noiseVariance = new double[design.panel.series().size()][horizon];
    model.getSubModels().forEach(this::computeNoiseVariance);
  }

  private void computeNoiseVariance(SubModel subModel) {
    var responses =
        new ImpulseResponseIterator(
            IntegratedNetwork.of(subModel.model(), design.options.difference()),
            ShockMatrix.createOrthogonal(subModel.model()));
    for (int step = 0; step < horizon; step++) {
      double[][] response = responses.next();
      for (int i = 0; i < response.length; i++) {
        double[] variances = noiseVariance[subModel.columns().get(i)];
        variances[step] = (step == 0 ? 0 : variances[step - 1]) + dot(response[i], response[i]);
      }
    }
  }

  /** All origins use the same coefficient samples, which depend only on {@code seed}. */
  public PredictiveDistribution predict(int firstOrigin, int originCount, long seed) {
    return predict(firstOrigin, originCount, sampler, seed);
  }

  /** Skips the coefficient samples, so only the point forecasts of the result are valid. */
  public PredictiveDistribution predictPoints(int firstOrigin, int originCount) {
    return predict(firstOrigin, originCount, null, 0);
  }

  private PredictiveDistribution predict(
      int firstOrigin, int originCount, @Nullable PosteriorSampler posteriorSampler, long seed) {
    double[][][] centers =
        ForecastPaths.computeExpectedLevels(
            model.getSubModels(), design, firstOrigin, originCount, horizon);
    var deviations = new double[centers.length][horizon][originCount];
    if (posteriorSampler != null) {
      sumSquaredDeviations(posteriorSampler, firstOrigin, centers, deviations, seed);
    }
    for (int series = 0; series < centers.length; series++) {
      for (int step = 0; step < horizon; step++) {
        double[] values = deviations[series][step];
        double variance = noiseVariance[series][step];
        Arrays.setAll(values, origin -> Math.sqrt(variance + values[origin] / SAMPLE_COUNT));
      }
    }
    Ensemble ensemble = model.ensemble();
    if (ensemble != null) {
      Ensemble.Prediction prediction =
          ensemble.predict(design.panel, firstOrigin, originCount, horizon);
      for (int series = 0; series < ensemble.columns().size(); series++) {
        centers[ensemble.columns().get(series)] = prediction.centers()[series];
        deviations[ensemble.columns().get(series)] = prediction.deviations()[series];
      }
    }
    return new PredictiveDistribution(design, model, firstOrigin, centers, deviations);
  }

  /** Adds each sample's squared deviation from {@code centers} to {@code sums}. */
  private void sumSquaredDeviations(
      PosteriorSampler posteriorSampler,
      int firstOrigin,
      double[][][] centers,
      double[][][] sums,
      long seed) {
    SubModel network = model.fitResult().getNetwork().orElseThrow();
    var paths = new ForecastPaths(design, network, firstOrigin, sums[0][0].length, horizon);
    var random = new SplittableRandom(seed);
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
      double[][][] sampledLevels = paths.computeLevels(posteriorSampler.sample(random));
      for (int i = 0; i < sampledLevels.length; i++) {
        int series = network.columns().get(i);
        for (int step = 0; step < horizon; step++) {
          VectorMath.addSquaredDifferences(
              sampledLevels[i][step], centers[series][step], sums[series][step]);
        }
      }
    }
  }
}
