package tempograph.events.model.hawkes;

/** One type's rate without any earlier event: a constant plus a multiple of a profile. */
record Background(double constantRate, double cyclicRate, PhaseProfile profile) {
  static Background ofConstantRate(double rate) {
    return new Background(rate, 0, PhaseProfile.FLAT);
  }

  double computeRate(TimeBasis basis, double time) {
    return constantRate + (cyclicRate > 0 ? cyclicRate * profile.computeRate(basis, time) : 0);
  }

  double integrateRate(TimeBasis basis, double from, double duration) {
    return constantRate * duration
        + (cyclicRate > 0 ? cyclicRate * profile.integrateRate(basis, from, duration) : 0);
  }
}
