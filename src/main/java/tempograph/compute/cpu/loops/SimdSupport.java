package tempograph.compute.cpu.loops;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The widest vectors of this CPU. The JIT needs the species in a static final field. */
public final class SimdSupport {
  static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
  public static final int LANES = SPECIES.length();

  /** Non-negative floats order as their bits do. */
  static final int ONE_BITS = Float.floatToRawIntBits(1);

  private SimdSupport() {}
}
