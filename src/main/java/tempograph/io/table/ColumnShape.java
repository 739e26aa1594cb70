package tempograph.io.table;

/** What one cell of a column holds. An object's fields are columns too, with dotted names. */
public enum ColumnShape {
  SCALAR,
  /** A list of scalars, or one field of a list of objects. {@link ExplodedTable} reads it. */
  LIST,
  OBJECT
}
