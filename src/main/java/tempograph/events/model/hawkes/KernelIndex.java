package tempograph.events.model.hawkes;

import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import tempograph.math.ArrayMath;

/** The kernels of a process by source and by target, and their sums over targets. Thread-safe. */
final class KernelIndex {
  final TimeBasis basis;
  final List<Background> backgrounds;

  /** The distinct profiles, and the index there of each type's. */
  final List<PhaseProfile> profiles;

  final int[] profileIndices;

  // The backgrounds' weights by type, for loops over all types.
  final double[] constantRates;
  final double[] cyclicRates;

  /** The sum of all types' backgrounds. */
  final Background totalBackground;

  private final TriggerKernel[][] incoming;

  // By source plus 1.
  private final TriggerKernel[][] outgoing;
  private final boolean[] hasSplitKernel;
  private final boolean[] hasBins;

  private final DelayProfile anySourceTotal;

  /** By source and interval, computed on demand. */
  private final AtomicReferenceArray<DelayProfile> totals;

  KernelIndex(HawkesProcess process) {
    basis = process.basis();
    backgrounds = process.backgrounds();
    profiles = backgrounds.stream().map(Background::profile).distinct().toList();
    var indices = new HashMap<PhaseProfile, Integer>();
    profiles.forEach(profile -> indices.put(profile, indices.size()));
    profileIndices = backgrounds.stream().map(Background::profile).mapToInt(indices::get).toArray();
    constantRates = backgrounds.stream().mapToDouble(Background::constantRate).toArray();
    cyclicRates = backgrounds.stream().mapToDouble(Background::cyclicRate).toArray();
    totalBackground = sumBackgrounds();
    int typeCount = process.getTypeCount();
    incoming = groupKernels(process.kernels(), typeCount, TriggerKernel::target);
    outgoing = groupKernels(process.kernels(), typeCount + 1, kernel -> kernel.source() + 1);
    hasSplitKernel = new boolean[typeCount + 1];
    hasBins = new boolean[typeCount + 1];
    for (TriggerKernel kernel : process.kernels()) {
      hasSplitKernel[kernel.source() + 1] |= kernel.isSplit();
      hasBins[kernel.source() + 1] |= kernel.offspring().hasBins();
    }
    anySourceTotal =
        sumProfiles(Arrays.stream(getOutgoing(ANY_SOURCE)).map(TriggerKernel::offspring));
    totals = new AtomicReferenceArray<>(typeCount * basis.intervalCount());
  }

  private static TriggerKernel[][] groupKernels(
      List<TriggerKernel> kernels, int groupCount, ToIntFunction<TriggerKernel> toGroup) {
    List<List<TriggerKernel>> groups =
        Stream.<List<TriggerKernel>>generate(ArrayList::new).limit(groupCount).toList();
    kernels.forEach(kernel -> groups.get(toGroup.applyAsInt(kernel)).add(kernel));
    return groups.stream()
        .map(group -> group.toArray(TriggerKernel[]::new))
        .toArray(TriggerKernel[][]::new);
  }

  private Background sumBackgrounds() {
    double constantRate = Arrays.stream(constantRates).sum();
    var rates = new double[PhaseProfile.BIN_COUNT];
    for (Background background : backgrounds) {
      for (int bin = 0; bin < rates.length; bin++) {
        rates[bin] += background.cyclicRate() * background.profile().getRate(bin);
      }
    }
    double cyclicRate = ArrayMath.sum(rates) / PhaseProfile.BIN_COUNT;
    return new Background(
        constantRate, cyclicRate, cyclicRate > 0 ? PhaseProfile.ofRates(rates) : PhaseProfile.FLAT);
  }

  private DelayProfile sumProfiles(Stream<DelayProfile> profiles) {
    DelayProfile[] terms = profiles.toArray(DelayProfile[]::new);
    var scales = new double[terms.length];
    Arrays.fill(scales, 1);
    return DelayProfile.combine(basis, terms, scales);
  }

  int getTypeCount() {
    return incoming.length;
  }

  TriggerKernel[] getIncoming(int target) {
    return incoming[target];
  }

  TriggerKernel[] getOutgoing(int source) {
    return outgoing[source + 1];
  }

  boolean hasSplitKernel(int source) {
    return hasSplitKernel[source + 1];
  }

  boolean hasBins(int source) {
    return hasBins[source + 1];
  }

  /** The offspring of all types of one event. */
  DelayProfile getTotalOffspring(int type, double time) {
    int interval = hasSplitKernel(type) ? basis.findInterval(time) : 0;
    int index = type * basis.intervalCount() + interval;
    DelayProfile total = totals.get(index);
    if (total == null) {
      Stream<DelayProfile> own =
          Arrays.stream(getOutgoing(type))
              .filter(kernel -> kernel.appliesTo(interval))
              .map(TriggerKernel::offspring);
      total = sumProfiles(Stream.concat(own, Stream.of(anySourceTotal)));
      totals.set(index, total);
    }
    return total;
  }
}
