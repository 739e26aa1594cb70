package tempograph.compute.cpu.loops;

/**
 * The innermost loops of the CPU kernels, in scalar or vector form. A vector form extends its
 * scalar one, and leaves it the values that do not fill a vector.
 *
 * <p>Vector loops keep to four rules. No method takes or returns a vector, because one that is not
 * inlined makes its caller 20 times slower. No loop uses {@code EXP} or sums lanes with {@code
 * reduceLanes}, because their last bits change when the JIT compiles them, and runs must repeat.
 * Minima and maxima are taken of the bits, because the float forms take six instructions on AVX2.
 * And a loop calls nothing but the Vector API, which uses up the budget for inlining even a getter.
 */
public record LoopSet(
    TileLoops tiles,
    ElementLoops elements,
    GateLoops gates,
    PairLoops pairs,
    MixtureLoops mixtures,
    InferenceLoops inference) {

  public static LoopSet scalar() {
    return new LoopSet(
        new TileLoops(),
        new ElementLoops(),
        new GateLoops(),
        new PairLoops(),
        new MixtureLoops(),
        new InferenceLoops());
  }

  public static boolean hasVectorApi() {
    return ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
  }

  /** Needs {@link #hasVectorApi}. */
  public static LoopSet vector() {
    return new LoopSet(
        new VectorTileLoops(),
        new VectorElementLoops(),
        new VectorGateLoops(),
        new VectorPairLoops(),
        new VectorMixtureLoops(),
        new VectorInferenceLoops());
  }
}
