package tempograph.cli.output;

/** The type of a result's column. It determines the dtype of a data frame. */
public enum ColumnType {
  TEXT,
  /** Text that is converted to numbers if all its cells are numbers. */
  TEXT_OR_NUMBER,
  /** Text with a number, a date or a time of day, in the manner of the input's times. */
  TIME,
  NUMBER,
  INTEGER,
  BOOLEAN
}
