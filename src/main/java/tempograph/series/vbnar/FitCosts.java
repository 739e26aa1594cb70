package tempograph.series.vbnar;

import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;

/** Predicts the seconds that {@code fitCount} fits of one size take on each kind of device. */
record FitCosts(int fitCount, int seriesCount, int lagCount, int cpuThreads) {
  static final int TYPICAL_SWEEPS = 15;

  // Fitted to timings of one AVX2 core, from 10 to 500 series.
  private static final double CPU_SECONDS_PER_UPDATE = 70e-9;
  private static final double CPU_SECONDS_PER_UPDATE_AND_SERIES = 0.17e-9;
  private static final double CPU_MULTIPLY_ADDS_PER_SECOND = 15e9;

  // Estimates for an H100, from instruction counts and latencies. None is a measurement.
  private static final double GPU_START_SECONDS = 1;
  private static final double GPU_MULTIPLY_ADDS_PER_SECOND = 5e12;
  private static final double GRID_SECONDS_PER_ROW = 15e-6;
  private static final double BLOCK_SECONDS_PER_ROW = 3e-6;
  private static final double BLOCK_SECONDS_PER_UPDATE = 60e-9;
  private static final double BLOCK_SECONDS_PER_UPDATE_AND_SERIES = 0.1e-9;
  private static final int GPU_RESIDENT_THREADS = 132 * 512;
  private static final int MAX_BLOCK_THREADS = 256;

  /** The host's standardisation, transfers and conversion of the posterior, on one thread. */
  private static final double HOST_SECONDS_PER_COEFFICIENT = 100e-9;

  /** A fit's updates are sequential, and only its products are shared among spare threads. */
  double predictCpuSeconds() {
    int queueCount = Math.clamp(fitCount, 1, cpuThreads);
    int threadsPerFit = cpuThreads / queueCount;
    double updateSeconds = CPU_SECONDS_PER_UPDATE + CPU_SECONDS_PER_UPDATE_AND_SERIES * seriesCount;
    double sweepSeconds =
        countCoefficients() * updateSeconds
            + countMultiplyAdds() / CPU_MULTIPLY_ADDS_PER_SECOND / threadsPerFit;
    return TYPICAL_SWEEPS * sweepSeconds * Math.ceilDiv(fitCount, queueCount);
  }

  /** The updates take either a block per fit, or the whole GPU for one fit after another. */
  double predictGpuSeconds() {
    int residentFits = GPU_RESIDENT_THREADS / Math.clamp(seriesCount, 64, MAX_BLOCK_THREADS);
    double updateSeconds =
        BLOCK_SECONDS_PER_UPDATE + BLOCK_SECONDS_PER_UPDATE_AND_SERIES * seriesCount;
    double blockSeconds =
        (BLOCK_SECONDS_PER_ROW + seriesCount * updateSeconds)
            * Math.ceilDiv(fitCount, residentFits);
    double sweepSeconds =
        Math.min(blockSeconds, GRID_SECONDS_PER_ROW * fitCount) * seriesCount * lagCount
            + countMultiplyAdds() * fitCount / GPU_MULTIPLY_ADDS_PER_SECOND;
    double hostSeconds = HOST_SECONDS_PER_COEFFICIENT * countCoefficients() * fitCount / cpuThreads;
    return GPU_START_SECONDS + TYPICAL_SWEEPS * sweepSeconds + hostSeconds;
  }

  private double countCoefficients() {
    return (double) lagCount * seriesCount * seriesCount;
  }

  private double countMultiplyAdds() {
    return CoordinateUpdateBuffers.countMultiplyAdds(seriesCount, lagCount);
  }
}
