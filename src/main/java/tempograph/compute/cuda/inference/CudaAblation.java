package tempograph.compute.cuda.inference;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.KernelArgument.writesValues;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.cuda.CudaArena;
import tempograph.compute.cuda.CudaBackend;
import tempograph.compute.cuda.CudaBatch;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.Ablation;
import tempograph.compute.kernel.inference.DecoderWeights;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Runs one {@link Ablation}, with as many variants in a batch as fit. See ablation.cu. */
final class CudaAblation {
  /** The variants of one batch take at most this fraction of the activation memory limit. */
  private static final int MEMORY_DIVISOR = 8;

  private final CudaBackend backend;
  private final Ablation ablation;
  private final SequenceBatch source;
  private final int typeCount;

  /** Each is {@code sequence * types + sender}. */
  private final int[] variants;

  private final Matrix ranges;
  private final Matrix variantIndices;
  private final Matrix evidence;
  private final DecoderPass full;

  /** The matrices of one run of the decoder. */
  private record DecoderPass(
      DecoderScanBuffers scan, Matrix features, Matrix mixtures, Matrix terms) {}

  CudaAblation(CudaBackend backend, CudaArena arena, Ablation ablation) {
    this.backend = backend;
    this.ablation = ablation;
    source = ablation.scan().batch();
    typeCount = source.getConstants().typeCount();
    variants = ablation.senders().stream().toArray();
    int[] indices = new int[source.getSequenceCount() * typeCount];
    Arrays.fill(indices, -1);
    for (int index = 0; index < variants.length; index++) {
      indices[variants[index]] = index;
    }
    variantIndices = uploadInts(arena, indices);
    ranges =
        uploadInts(
            arena,
            ablation.ranges().stream()
                .flatMapToInt(
                    range -> IntStream.of(range.sequence(), range.firstStep(), range.endStep()))
                .toArray());
    evidence = arena.allocateMatrix(ablation.ranges().size(), typeCount * typeCount);
    full =
        new DecoderPass(
            ablation.scan(),
            ablation.features(),
            ablation.mixtures(),
            arena.allocateMatrix(source.getNodeCount(), 1));
  }

  private Matrix uploadInts(CudaArena arena, int[] values) {
    Matrix words = arena.allocateMatrix(1, values.length);
    backend.upload(words, bytes -> bytes.asIntBuffer().put(values));
    return words;
  }

  float[] computeEvidence() {
    backend.dense().clear(evidence);
    if (variants.length > 0) {
      runDecoder(full);
      long maxBytes = backend.getMicroBatchLimits().bytes() / MEMORY_DIVISOR;
      while (!tryVariants(maxBytes)) {
        maxBytes /= 2;
      }
    }
    return backend.read(evidence);
  }

  /** Returns false on {@link OutOfDeviceMemoryException}, if smaller batches are possible. */
  private boolean tryVariants(long maxBytes) {
    List<PackedSequenceLayout> packings = packVariants(maxBytes);
    int maxSequences =
        packings.stream().mapToInt(each -> each.getSequences().size()).max().orElseThrow();
    int maxSlots =
        packings.stream().mapToInt(PackedSequenceLayout::getSlotCount).max().orElseThrow();
    try (var arena = new CudaArena(backend)) {
      SequenceBatch batch = arena.allocateBatch(source.getConstants(), maxSequences, maxSlots);
      DecoderPass capacity = allocatePass(arena, batch, maxSequences, maxSlots);
      int firstVariant = 0;
      for (PackedSequenceLayout packing : packings) {
        batch.load(packing);
        runVariants(slicePass(capacity), firstVariant);
        firstVariant += packing.getSequences().size();
      }
      return true;
    } catch (OutOfDeviceMemoryException e) {
      if (maxSequences == 1) {
        throw e;
      }
      return false;
    }
  }

  private List<PackedSequenceLayout> packVariants(long maxBytes) {
    long nodeFloats =
        9L * ablation.scan().hidden()
            + ablation.features().columns()
            + ablation.mixtures().columns()
            + typeCount;
    long graphFloats = (long) source.getConstants().intervalCount() * typeCount * typeCount;
    List<PackedSequenceLayout> packings = new ArrayList<>();
    for (int variant = 0; variant < variants.length; ) {
      List<EventSequence> sequences = new ArrayList<>();
      int stepCount = 0;
      for (long bytes = 0; variant < variants.length; variant++) {
        EventSequence sequence =
            source.getLayout().getSequences().get(variants[variant] / typeCount);
        bytes += Float.BYTES * (nodeFloats * typeCount * sequence.getStepCount() + graphFloats);
        if (bytes > maxBytes && !sequences.isEmpty()) {
          break;
        }
        sequences.add(sequence);
        stepCount += sequence.getStepCount();
      }
      packings.add(
          new PackedSequenceLayout(
              sequences, new long[sequences.size()], backend.countPaddedSlots(stepCount)));
    }
    return packings;
  }

  private DecoderPass allocatePass(
      CudaArena arena, SequenceBatch batch, int sequenceCount, int slotCount) {
    int nodeCount = Math.multiplyExact(slotCount, typeCount);
    int hiddenSize = ablation.scan().hidden();
    int pairCount =
        Math.multiplyExact(sequenceCount, source.getPairCount() / source.getSequenceCount());
    return new DecoderPass(
        new DecoderScanBuffers(
            batch,
            arena.allocateMatrix(pairCount, 1),
            arena.allocateMatrix(nodeCount, 6 * hiddenSize),
            arena.allocateMatrix(nodeCount, hiddenSize),
            arena.allocateMatrix(nodeCount, hiddenSize),
            arena.allocateMatrix(nodeCount, hiddenSize),
            arena.allocateMatrix(sequenceCount * typeCount, hiddenSize)),
        arena.allocateMatrix(nodeCount, ablation.features().columns()),
        arena.allocateMatrix(nodeCount, ablation.mixtures().columns()),
        arena.allocateMatrix(nodeCount, 1));
  }

  /** The rows of {@code capacity} that the sequences in its batch take. */
  private DecoderPass slicePass(DecoderPass capacity) {
    DecoderScanBuffers scan = capacity.scan;
    SequenceBatch batch = scan.batch();
    int nodeCount = batch.getNodeCount();
    return new DecoderPass(
        new DecoderScanBuffers(
            batch,
            scan.edges().firstRows(batch.getPairCount()),
            scan.preactivations().firstRows(nodeCount),
            scan.messages().firstRows(nodeCount),
            scan.previousStates().firstRows(nodeCount),
            scan.states().firstRows(nodeCount),
            scan.scratch().firstRows(batch.getSequenceCount() * typeCount)),
        capacity.features.firstRows(nodeCount),
        capacity.mixtures.firstRows(nodeCount),
        capacity.terms.firstRows(nodeCount));
  }

  private void runVariants(DecoderPass pass, int firstVariant) {
    KernelLauncher gpu = backend.gpu;
    SequenceBatch batch = pass.scan.batch();
    batch.index(pass.features.columns(0, SequenceBatch.FEATURE_COUNT));
    backend.uploader.upload(
        2 * Integer.BYTES * batch.getSequenceCount(),
        bytes ->
            Arrays.stream(variants, firstVariant, firstVariant + batch.getSequenceCount())
                .forEach(variant -> bytes.putInt(variant / typeCount).putInt(variant % typeCount)),
        uploaded ->
            gpu.launch(
                "ablation/gatherVariants",
                gpu.createStridingGrid(Math.max(pass.features.size(), batch.getPairCount())),
                CudaBatch.reads(source),
                CudaBatch.reads(batch),
                reads(uploaded),
                reads(full.features),
                writes(pass.features),
                readsValues(full.scan.edges()),
                writesValues(pass.scan.edges())));
    runDecoder(pass);
    gpu.launch(
        "ablation/sumAblatedRanges",
        LaunchConfig.coverItems(evidence.size(), BLOCK_THREADS),
        CudaBatch.reads(source),
        CudaBatch.reads(batch),
        readsValues(ranges),
        readsValues(variantIndices),
        firstVariant,
        readsValues(full.terms),
        readsValues(pass.terms),
        writes(evidence));
  }

  private void runDecoder(DecoderPass pass) {
    DecoderWeights weights = ablation.weights();
    DecoderScanBuffers scan = pass.scan;
    backend
        .dense()
        .multiply(
            pass.features, weights.input(), weights.inputBias(), IDENTITY, scan.preactivations());
    backend.recurrence().scan(scan, weights.fromState(), weights.fromMessages());
    backend
        .dense()
        .multiply(scan.states(), weights.head(), weights.headBias(), IDENTITY, pass.mixtures);
    backend
        .likelihood()
        .score(scan.batch(), ablation.clocks(), pass.mixtures, scan.edges(), pass.terms);
  }
}
