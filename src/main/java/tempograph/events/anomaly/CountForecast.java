package tempograph.events.anomaly;

import tempograph.events.model.poisson.PoissonProcess;

/**
 * What a model forecasts for the counts of each channel.
 *
 * @param trainingDuration the observed time behind {@code trainingRates}
 */
record CountForecast(
    CountReference reference,
    PoissonProcess trainingRates,
    double trainingDuration,
    double windowLength) {
  record Channel(RateProfile profile, NullModel nullModel) {}

  Channel forecastChannel(int channel) {
    boolean isType = channel < trainingRates.getTypeCount();
    double rate = isType ? trainingRates.rates().get(channel) : trainingRates.getTotalRate();
    CountReference.Channel normal =
        reference.getChannel(isType ? channel : CountReference.ALL_TYPES);
    double trainingCount = rate * trainingDuration;
    double rateVariance =
        normal.nullModel().dispersion().getFanoFactor(trainingCount) / trainingCount;
    return new Channel(
        new RateProfile(normal.weights(), windowLength, rate),
        normal.nullModel().widenLevelVariance(NullModel.MIN_LEVEL_VARIANCE + rateVariance));
  }
}
