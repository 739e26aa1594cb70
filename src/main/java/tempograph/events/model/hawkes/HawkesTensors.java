package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;
import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import tempograph.events.model.ModelReader;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.ModelWriter;
import tempograph.events.model.hawkes.TriggerKernel.Statistics;

/** The tensors of a Hawkes process in a model file; see docs/model-file.md. */
final class HawkesTensors {
  private static final String BASE_RATES = "hawkes.base_rates";
  private static final String DECAYS = "hawkes.decays";

  /** Of a process from before format version 4, in place of all that follow. */
  private static final String DENSE_OFFSPRING = "hawkes.offspring";

  private static final String MIN_DELAY = "hawkes.min_delay";
  private static final String CYCLIC_RATES = "hawkes.cyclic_rates";
  private static final String PROFILES = "hawkes.profiles";
  private static final String PROFILE_INDICES = "hawkes.profile_indices";
  private static final String KERNELS = "hawkes.kernels";
  private static final String DECAY_OFFSPRING = "hawkes.decay_offspring";
  private static final String BIN_OFFSPRING = "hawkes.bin_offspring";
  private static final String STATISTICS = "hawkes.statistics";

  private static final int KERNEL_COLUMN_COUNT = 5;
  private static final int STATISTIC_COUNT = 4;

  private HawkesTensors() {}

  static boolean isStoredIn(ModelReader reader) {
    return reader.hasTensor(DECAYS);
  }

  static void write(HawkesProcess process, ModelWriter writer) {
    TimeBasis basis = process.basis();
    writer.putTensor(DECAYS, basis.decays(), basis.decays().length);
    writer.putVector(
        BASE_RATES, process.backgrounds().stream().map(Background::constantRate).toList());
    List<TriggerKernel> kernels = process.kernels();
    if (isDense(process)) {
      int typeCount = process.getTypeCount();
      double[] offspring = concatenateRows(kernels, kernel -> kernel.offspring().decayWeights());
      writer.putTensor(DENSE_OFFSPRING, offspring, typeCount, typeCount, basis.decays().length);
      return;
    }
    var index = new KernelIndex(process);
    writer.putVector(MIN_DELAY, List.of(basis.minDelay()));
    writer.putVector(
        CYCLIC_RATES, process.backgrounds().stream().map(Background::cyclicRate).toList());
    writer.putVector(
        PROFILE_INDICES, Arrays.stream(index.profileIndices).asDoubleStream().boxed().toList());
    writeRows(
        writer, PROFILES, index.profiles, PhaseProfile.BIN_COUNT, PhaseProfile::cumulativeShares);
    writeRows(
        writer,
        KERNELS,
        kernels,
        KERNEL_COLUMN_COUNT,
        kernel ->
            new double[] {
              kernel.source(),
              kernel.target(),
              kernel.interval(),
              kernel.offspring().firstBin(),
              kernel.offspring().getEndBin()
            });
    writeRows(
        writer,
        DECAY_OFFSPRING,
        kernels,
        basis.decays().length,
        kernel -> kernel.offspring().decayWeights());
    double[] bins = concatenateRows(kernels, kernel -> kernel.offspring().cumulativeBinWeights());
    writer.putTensor(BIN_OFFSPRING, bins, bins.length);
    writeRows(
        writer,
        STATISTICS,
        kernels,
        STATISTIC_COUNT,
        kernel -> encodeStatistics(kernel.statistics()));
  }

  /** Whether {@link HawkesProcess#ofExponentials} gives this process. */
  private static boolean isDense(HawkesProcess process) {
    int typeCount = process.getTypeCount();
    return process.kernels().size() == typeCount * typeCount
        && process.basis().minDelay()
            == Math.scalb(process.basis().windowLength(), -TimeBasis.MAX_OCTAVE_COUNT)
        && process.backgrounds().stream().allMatch(background -> background.cyclicRate() == 0)
        && IntStream.range(0, typeCount * typeCount)
            .allMatch(pair -> {
              TriggerKernel kernel = process.kernels().get(pair);
              return kernel.source() == pair % typeCount
                  && kernel.target() == pair / typeCount
                  && !kernel.isSplit()
                  && !kernel.offspring().hasBins()
                  && !kernel.statistics().isTested();
            });
  }

  private static double[] encodeStatistics(Statistics statistics) {
    return new double[] {
      statistics.sourceFraction(),
      statistics.evidence(),
      statistics.pValue(),
      statistics.significant() ? 1 : 0
    };
  }

  private static <T> void writeRows(
      ModelWriter writer, String name, List<T> rows, int columnCount, Function<T, double[]> toRow) {
    writer.putTensor(name, concatenateRows(rows, toRow), rows.size(), columnCount);
  }

  private static <T> double[] concatenateRows(List<T> rows, Function<T, double[]> toRow) {
    return rows.stream().map(toRow).flatMapToDouble(Arrays::stream).toArray();
  }

  static HawkesProcess read(ModelReader reader) {
    ModelSpec spec = reader.spec();
    int typeCount = spec.typeCount();
    double[] decays = readNonNegative(reader, DECAYS, reader.getTensorSize(DECAYS));
    double[] baseRates = readNonNegative(reader, BASE_RATES, typeCount);
    if (reader.hasTensor(DENSE_OFFSPRING)) {
      return HawkesProcess.ofExponentials(
          TimeBasis.ofDecays(spec.windowLength(), spec.intervalCount(), decays),
          baseRates,
          readNonNegative(reader, DENSE_OFFSPRING, typeCount, typeCount, decays.length));
    }
    double minDelay = reader.readDoubles(MIN_DELAY, 1)[0];
    var _ =
        toIndex(
            MIN_DELAY,
            Math.getExponent(spec.windowLength() / Math.max(minDelay, 0)),
            0,
            TimeBasis.MAX_OCTAVE_COUNT + 1);
    var basis = new TimeBasis(spec.windowLength(), spec.intervalCount(), decays, minDelay);
    return new HawkesProcess(basis, readBackgrounds(reader, baseRates), readKernels(reader, basis));
  }

  private static List<Background> readBackgrounds(ModelReader reader, double[] baseRates) {
    int profileCount = reader.getTensorSize(PROFILES) / PhaseProfile.BIN_COUNT;
    double[] shares = readNonNegative(reader, PROFILES, profileCount, PhaseProfile.BIN_COUNT);
    List<PhaseProfile> profiles =
        IntStream.range(0, profileCount)
            .mapToObj(index -> new PhaseProfile(copyRow(shares, index, PhaseProfile.BIN_COUNT)))
            .toList();
    double[] cyclicRates = readNonNegative(reader, CYCLIC_RATES, baseRates.length);
    double[] indices = reader.readDoubles(PROFILE_INDICES, baseRates.length);
    return IntStream.range(0, baseRates.length)
        .mapToObj(type ->
            new Background(
                baseRates[type],
                cyclicRates[type],
                profiles.get(toIndex(PROFILE_INDICES, indices[type], 0, profileCount))))
        .toList();
  }

  private static List<TriggerKernel> readKernels(ModelReader reader, TimeBasis basis) {
    int typeCount = reader.spec().typeCount();
    int kernelCount = reader.getTensorSize(KERNELS) / KERNEL_COLUMN_COUNT;
    double[] table = reader.readDoubles(KERNELS, kernelCount, KERNEL_COLUMN_COUNT);
    double[] decayWeights =
        readNonNegative(reader, DECAY_OFFSPRING, kernelCount, basis.decays().length);
    double[] bins = readNonNegative(reader, BIN_OFFSPRING, reader.getTensorSize(BIN_OFFSPRING));
    double[] statistics = reader.readDoubles(STATISTICS, kernelCount, STATISTIC_COUNT);
    var kernels = new ArrayList<TriggerKernel>();
    int binOffset = 0;
    for (int index = 0; index < kernelCount; index++) {
      double[] row = copyRow(table, index, KERNEL_COLUMN_COUNT);
      int firstBin = toIndex(KERNELS, row[3], 0, basis.getBinCount() + 1);
      int endBin = toIndex(KERNELS, row[4], firstBin, basis.getBinCount() + 1);
      int binEnd = toIndex(BIN_OFFSPRING, binOffset + endBin - firstBin, 0, bins.length + 1);
      kernels.add(
          new TriggerKernel(
              toIndex(KERNELS, row[0], ANY_SOURCE, typeCount),
              toIndex(KERNELS, row[1], 0, typeCount),
              toIndex(KERNELS, row[2], WHOLE_WINDOW, basis.intervalCount()),
              new DelayProfile(
                  copyRow(decayWeights, index, basis.decays().length),
                  firstBin,
                  Arrays.copyOfRange(bins, binOffset, binEnd)),
              decodeStatistics(copyRow(statistics, index, STATISTIC_COUNT))));
      binOffset = binEnd;
    }
    return List.copyOf(kernels);
  }

  private static Statistics decodeStatistics(double[] row) {
    return new Statistics(row[0], row[1], row[2], row[3] != 0);
  }

  private static double[] copyRow(double[] matrix, int row, int columnCount) {
    return Arrays.copyOfRange(matrix, row * columnCount, (row + 1) * columnCount);
  }

  private static double[] readNonNegative(ModelReader reader, String name, int... shape) {
    double[] values = reader.readDoubles(name, shape);
    if (Arrays.stream(values).anyMatch(value -> value < 0)) {
      throw new IllegalArgumentException("tensor '" + name + "' has a negative value");
    }
    return values;
  }

  private static int toIndex(String name, double value, int from, int end) {
    if (value < from || value >= end || value != Math.rint(value)) {
      throw new IllegalArgumentException("tensor '" + name + "' has a value out of range");
    }
    return (int) value;
  }
}
