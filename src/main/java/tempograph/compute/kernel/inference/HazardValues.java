package tempograph.compute.kernel.inference;

/**
 * One row per query, with the columns {@code [cumulative hazards | log rates | next-type
 * probabilities | mean wait | median wait]}. The first three blocks have a column per type. The
 * last three are zero for a query with {@link HazardQueries#NO_HORIZON}.
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never compared.
public record HazardValues(int typeCount, float[] rows) {
  public static int countColumns(int typeCount) {
    return 3 * typeCount + 2;
  }

  public void copyCumulativeHazards(int query, double[] byType) {
    copyBlock(query, 0, byType);
  }

  public void copyLogRates(int query, double[] byType) {
    copyBlock(query, 1, byType);
  }

  public NextEventSummary getNextEvent(int query) {
    double[] probabilities = new double[typeCount];
    copyBlock(query, 2, probabilities);
    int end = (query + 1) * countColumns(typeCount);
    return new NextEventSummary(probabilities, rows[end - 2], rows[end - 1]);
  }

  private void copyBlock(int query, int block, double[] byType) {
    int offset = query * countColumns(typeCount) + block * typeCount;
    for (int type = 0; type < typeCount; type++) {
      byType[type] = rows[offset + type];
    }
  }
}
