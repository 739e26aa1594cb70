package tempograph.events.model.hawkes;

/**
 * The first and second moments, over the rows of a {@link LagTable}, of each bin's count divided by
 * the row's rate. They give the same moments for the column of any shape, without another pass.
 */
final class BinMoments {
  private final int binCount;
  private final double[] sums;

  /** The lower triangle of a row-major matrix over the bins. */
  private final double[] products;

  /** Only the first {@code binCount} bins are included. */
  BinMoments(LagTable lags, double[] rates, int binCount) {
    this.binCount = binCount;
    sums = new double[binCount];
    products = new double[binCount * binCount];
    for (int line = 0; line < lags.getLineCount(); line++) {
      int first = lags.getLineStart(line);
      int end = lags.findLineEnd(line, binCount);
      double inverseRate = 1 / rates[lags.getRow(line)];
      for (int entry = first; entry < end; entry++) {
        int bin = lags.getBin(entry);
        double ratio = lags.getCount(entry) * inverseRate;
        sums[bin] += ratio;
        double scale = ratio * inverseRate;
        for (int earlier = first; earlier <= entry; earlier++) {
          products[bin * binCount + lags.getBin(earlier)] += scale * lags.getCount(earlier);
        }
      }
    }
  }

  double computeSum(DelayShape shape) {
    double sum = 0;
    for (int bin = shape.firstBin(); bin < shape.endBin(); bin++) {
      sum += sums[bin] * shape.densities()[bin];
    }
    return sum;
  }

  double computeSquareSum(DelayShape shape) {
    float[] densities = shape.densities();
    double sum = 0;
    for (int bin = shape.firstBin(); bin < shape.endBin(); bin++) {
      if (sums[bin] > 0) {
        double rowSum = products[bin * binCount + bin] * densities[bin] / 2;
        for (int earlier = shape.firstBin(); earlier < bin; earlier++) {
          rowSum += products[bin * binCount + earlier] * densities[earlier];
        }
        sum += 2 * rowSum * densities[bin];
      }
    }
    return sum;
  }
}
