package tempograph.io.table;

/** A view of a cell's text in a buffer, reused across rows. */
final class CellView implements CharSequence {
  private char[] text = {};
  private int start;
  private int length;

  CellView setRange(char[] buffer, int from, int count) {
    text = buffer;
    start = from;
    length = count;
    return this;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public char charAt(int index) {
    return text[start + index];
  }

  @Override
  public CharSequence subSequence(int from, int to) {
    return toString().substring(from, to);
  }

  @Override
  public String toString() {
    return new String(text, start, length);
  }
}
