package tempograph.io;

import java.util.AbstractList;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;

/** An unmodifiable list that creates each element on demand, for results with millions of rows. */
public final class LazyList<T> extends AbstractList<T> implements RandomAccess {
  private final int size;
  private final IntFunction<T> factory;

  public LazyList(int size, IntFunction<T> factory) {
    this.size = size;
    this.factory = factory;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public T get(int index) {
    return factory.apply(Objects.checkIndex(index, size));
  }
}
