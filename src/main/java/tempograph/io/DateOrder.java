package tempograph.io;

/** The order of day, month and year in a date such as {@code 03/01/05}. */
public enum DateOrder {
  DMY,
  MDY,
  YMD
}
