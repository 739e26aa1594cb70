package tempograph.io;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** An immutable row-major array of floats, doubles or bytes. */
public final class Tensor {
  /** Element types, under their safetensors names. */
  enum Type {
    U8(1),
    F32(Float.BYTES),
    F64(Double.BYTES);

    final int bytes;

    Type(int bytes) {
      this.bytes = bytes;
    }
  }

  final Type type;
  final byte[] bytes;
  private final int[] shape;

  Tensor(Type type, int[] shape, byte[] bytes) {
    long elementCount = Arrays.stream(shape).asLongStream().reduce(1, Math::multiplyExact);
    if (Math.multiplyExact(elementCount, type.bytes) != bytes.length) {
      throw new IllegalArgumentException(
          "shape %s does not fit %d bytes".formatted(Arrays.toString(shape), bytes.length));
    }
    this.type = type;
    this.shape = shape.clone();
    this.bytes = bytes;
  }

  public static Tensor of(float[] values, int... shape) {
    var tensor = new Tensor(Type.F32, shape, new byte[values.length * Float.BYTES]);
    tensor.asByteBuffer().asFloatBuffer().put(values);
    return tensor;
  }

  public static Tensor of(double[] values, int... shape) {
    var tensor = new Tensor(Type.F64, shape, new byte[values.length * Double.BYTES]);
    tensor.asByteBuffer().asDoubleBuffer().put(values);
    return tensor;
  }

  public static Tensor of(byte[] values) {
    return new Tensor(Type.U8, new int[] {values.length}, values.clone());
  }

  /** The elements in little-endian order. */
  public byte[] toBytes() {
    return bytes.clone();
  }

  public int[] shape() {
    return shape.clone();
  }

  public float[] floats() {
    if (type == Type.F32) {
      var values = new float[bytes.length / Float.BYTES];
      asByteBuffer().asFloatBuffer().get(values);
      return values;
    }
    double[] doubleValues = doubles();
    var values = new float[doubleValues.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) doubleValues[i];
    }
    return values;
  }

  public double[] doubles() {
    if (type == Type.U8) {
      throw new IllegalArgumentException("a U8 tensor is not F32 or F64");
    }
    var values = new double[bytes.length / type.bytes];
    if (type == Type.F64) {
      asByteBuffer().asDoubleBuffer().get(values);
    } else {
      float[] floats = floats();
      for (int i = 0; i < values.length; i++) {
        values[i] = floats[i];
      }
    }
    return values;
  }

  private ByteBuffer asByteBuffer() {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
