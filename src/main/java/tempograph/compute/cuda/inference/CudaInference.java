package tempograph.compute.cuda.inference;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;

import java.nio.ByteBuffer;
import tempograph.compute.Clocks;
import tempograph.compute.cpu.inference.CpuInference;
import tempograph.compute.cuda.CudaArena;
import tempograph.compute.cuda.CudaBackend;
import tempograph.compute.cuda.CudaBatch;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.Ablation;
import tempograph.compute.kernel.inference.HazardQueries;
import tempograph.compute.kernel.inference.HazardValues;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.inference.InferenceKernels;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Launches hazards.cu, and creates the objects that launch ablation.cu and histories.cu. */
public record CudaInference(CudaBackend backend) implements InferenceKernels {
  private static final int QUERY_BYTES = 24;

  private static final int MAX_KNOTS = 128;

  @Override
  public HazardValues evaluateHazards(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, HazardQueries queries) {
    int typeCount = batch.getConstants().typeCount();
    int count = queries.getCount();
    if (count == 0) {
      return new HazardValues(typeCount, new float[0]);
    }
    try (var arena = new CudaArena(backend)) {
      Matrix values = arena.allocateMatrix(count, HazardValues.countColumns(typeCount));
      var scratch =
          new HazardScratch(
              backend,
              arena,
              batch.getConstants(),
              clocks,
              mixtures.columns() / 3,
              MAX_KNOTS,
              count);
      backend.uploader.upload(
          Math.multiplyExact(count, QUERY_BYTES),
          bytes -> writeQueries(queries, bytes),
          uploaded ->
              backend.gpu.launch(
                  "hazards/evaluateHazards",
                  scratch.createGrid(count),
                  CudaBatch.reads(batch),
                  scratch.argument,
                  reads(mixtures),
                  readsValues(edges),
                  reads(uploaded),
                  queries.getWaitCap(),
                  writes(values)));
      return new HazardValues(typeCount, backend.read(values));
    }
  }

  private static void writeQueries(HazardQueries queries, ByteBuffer bytes) {
    for (int query = 0; query < queries.getCount(); query++) {
      bytes.putDouble(queries.getWait(query)).putDouble(queries.getHorizon(query));
      bytes.putInt(queries.getSequence(query)).putInt(queries.getStep(query));
    }
  }

  @Override
  public float[] ablateSenders(Ablation ablation) {
    try (var arena = new CudaArena(backend)) {
      return new CudaAblation(backend, arena, ablation).computeEvidence();
    }
  }

  @Override
  public HistoryTable createHistoryTable(HistoryTable.Layout layout, int capacity) {
    if (layout.hostHazards() != null) {
      return CpuInference.createForReadBack(backend).createHistoryTable(layout, capacity);
    }
    var arena = new CudaArena(backend);
    try {
      return new CudaHistoryTable(backend, arena, layout, capacity);
    } catch (RuntimeException e) {
      arena.close();
      throw e;
    }
  }
}
