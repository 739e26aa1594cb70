package tempograph.events.data;

import java.util.function.IntUnaryOperator;
import tempograph.events.data.read.MarkColumn;
import tempograph.io.JsonBuilder;

/** Assigns the cells of a categorical mark to one-hot features. */
sealed interface CategoryCoding permits CategoryVocabulary, CategoryHash {
  /** The label of a pooled cell, which has no feature. */
  String POOLED_LABEL = "(other)";

  int getFeatureCount();

  /** Maps a row to the index of its feature, or to {@link #getFeatureCount} if it is pooled. */
  IntUnaryOperator createLookup(MarkColumn column);

  /** A cell that the lookup maps to {@code index}, which may be the pooled one. */
  String getLabel(int index);

  void addKeys(JsonBuilder json);
}
