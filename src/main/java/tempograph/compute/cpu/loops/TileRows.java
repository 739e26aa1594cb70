package tempograph.compute.cpu.loops;

/**
 * Where the six rows of a strip of tiles start. They are computed once for the strip, so that a
 * tile spends nothing on them. A shorter strip repeats its last row.
 */
public final class TileRows {
  public float[] values = {};
  public int rowCount;
  int offset0;
  int offset1;
  int offset2;
  int offset3;
  int offset4;
  int offset5;

  public TileRows setValues(float[] newValues) {
    values = newValues;
    return this;
  }

  public void setRows(int first, int stride, int count) {
    int last = count - 1;
    rowCount = count;
    offset0 = first;
    offset1 = first + Math.min(1, last) * stride;
    offset2 = first + Math.min(2, last) * stride;
    offset3 = first + Math.min(3, last) * stride;
    offset4 = first + Math.min(4, last) * stride;
    offset5 = first + last * stride;
  }

  public int at(int row) {
    return offset0 + row * (offset1 - offset0);
  }
}
