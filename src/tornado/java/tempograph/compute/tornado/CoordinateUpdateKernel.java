package tempograph.compute.tornado;

import static tempograph.compute.tornado.CoordinateUpdateKernel.dotWithColumn;

import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;

/**
 * On the device: the updates of one row of one fit, as {@link CoordinateUpdateBuffers} defines
 * them. A work group takes a fit. Its lanes share the work on vectors, and each computes the
 * scalars redundantly.
 *
 * @param weightedChanges the change of the row's means, times the precision
 */
record CoordinateUpdateKernel(
    InstructionDecoder decoder,
    int seriesCount,
    int source,
    double gramDiagonal,
    DoubleMatrixView precision,
    DoubleMatrixView basis,
    DoubleMatrixView transposedBasis,
    DoubleMatrixView settings,
    DoubleMatrixView gradients,
    DoubleMatrixView weightedChanges,
    DoubleMatrixView mean,
    DoubleMatrixView inclusion,
    DoubleMatrixView slabMean,
    DoubleMatrixView scatter,
    DoubleMatrixView sums,
    DoubleMatrixView scratch) {
  static void run(KernelContext context, DoubleArray heap, InstructionDecoder decoder) {
    ActiveFitIndex selection = ActiveFitIndex.read(heap, decoder);
    DoubleMatrixView grams = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView precision = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView basis = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView transposedBasis = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView settings = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView gradients = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView weightedChanges = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView mean = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView inclusion = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView slabMean = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView scatter = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView sums = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView scratch = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView bounds = DoubleMatrixView.read(heap, decoder);
    int segmentCount = decoder.readInt();
    int seriesCount = decoder.readInt();
    int first = decoder.readInt();
    int count = decoder.readInt();
    for (int item = decoder.start * count; item < decoder.end * count; item++) {
      int fit = selection.getFit(item / count);
      int rowIndex = item % count;
      int row = first + rowIndex;
      DoubleMatrixView gram = grams.selectFit(fit).sliceFrom(row, first);
      CoordinateUpdateKernel updates =
          new CoordinateUpdateKernel(
              decoder,
              seriesCount,
              row % seriesCount,
              // Rounding can leave a lag that the regressors explain just below zero.
              Math.max(gram.get(0, rowIndex), 0),
              precision.selectFit(fit),
              basis.selectFit(fit),
              transposedBasis.selectFit(fit),
              settings.selectFit(fit),
              gradients.selectFit(fit).sliceFrom(rowIndex, 0),
              weightedChanges.selectFit(fit).sliceFrom(rowIndex, 0),
              mean.selectFit(fit).sliceFrom(row, 0),
              inclusion.selectFit(fit).sliceFrom(row, 0),
              slabMean.selectFit(fit).sliceFrom(row, 0),
              scatter.selectFit(fit),
              sums.selectFit(fit),
              scratch.selectFit(fit));
      updates.initializeRow(gram, rowIndex, weightedChanges.selectFit(fit));
      context.globalBarrier();
      updates.updateGroups(context, bounds, segmentCount);
    }
  }

  /** Subtracts the changes of the call's earlier rows from this row's gradients. */
  private void initializeRow(DoubleMatrixView gram, int rowIndex, DoubleMatrixView allChanges) {
    for (int column = decoder.lane; column < seriesCount; column += decoder.laneCount) {
      gradients.add(0, column, -dotWithColumn(gram, rowIndex, allChanges.sliceFrom(0, column)));
      weightedChanges.set(0, column, 0);
    }
  }

  /**
   * The source's own entry comes first, as a segment of one. All segments pass the same barriers,
   * since some drivers miscompile a barrier in a branch.
   */
  private void updateGroups(KernelContext context, DoubleMatrixView bounds, int segmentCount) {
    for (int segment = -1; segment < segmentCount; segment++) {
      boolean isOwn = segment < 0;
      int start = isOwn ? source : (int) bounds.get(0, segment);
      int size = isOwn ? 1 : (int) bounds.get(0, segment + 1) - start;
      int ownIndex = source < start + size ? Math.max(source - start, -1) : -1;
      int excludedIndex = isOwn ? -1 : ownIndex;
      // The source alone, with its own entry left out, has no members.
      int memberCount = size > 1 ? size : -excludedIndex;
      SegmentUpdate update = new SegmentUpdate(this, start, memberCount, excludedIndex, isOwn);
      update.computeTarget();
      context.globalBarrier();
      update.rotateTarget();
      context.globalBarrier();
      SegmentUpdate.InclusionUpdate inclusionUpdate = update.computeInclusion();
      update.storeMeans(inclusionUpdate);
      context.globalBarrier();
      update.propagateChanges(inclusionUpdate);
      context.globalBarrier();
    }
  }

  /** The dot product of the first {@code count} values of a row and of a column. */
  static double dotWithColumn(DoubleMatrixView factors, int count, DoubleMatrixView column) {
    double sum = 0;
    for (int term = 0; term < count; term++) {
      sum += factors.get(0, term) * column.get(term, 0);
    }
    return sum;
  }
}
