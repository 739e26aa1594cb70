package tempograph.compute.check;

/** The layout of a case's matrices in their buffers, which decides the path that a kernel takes. */
enum BufferLayout {
  /** Aligned, with no gap between rows, as the model allocates them. */
  PACKED(0, 0),
  /** Aligned blocks of columns in a wider matrix. */
  STRIDED(0, 16),
  /** Unaligned. */
  SKEWED(1, 3);

  /** Floats past a multiple of 16 at which a matrix starts. */
  final int shift;

  /** Floats between one row's end and the next row's start. */
  final int gap;

  BufferLayout(int shift, int gap) {
    this.shift = shift;
    this.gap = gap;
  }
}
