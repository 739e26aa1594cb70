package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.ElementLoops.FLUSH;
import static tempograph.compute.cpu.loops.SimdSupport.LANES;
import static tempograph.compute.cpu.loops.SimdSupport.SPECIES;

import jdk.incubator.vector.FloatVector;

final class VectorGateLoops extends GateLoops {
  private final float[] lanes = new float[LANES];

  @Override
  public void computeGates(float[] gates, int index, int hidden, int from) {
    int vectorEnd = hidden & -LANES;
    FloatVector one = FloatVector.broadcast(SPECIES, 1f);
    for (int i = index + from; i < index + vectorEnd; i += LANES) {
      FloatVector reset = one.div(FloatVector.fromArray(SPECIES, gates, i + hidden).add(one));
      reset.intoArray(gates, i + hidden);
      one.div(FloatVector.fromArray(SPECIES, gates, i + 2 * hidden).add(one))
          .intoArray(gates, i + 2 * hidden);
      reset
          .fma(
              FloatVector.fromArray(SPECIES, gates, i),
              FloatVector.fromArray(SPECIES, gates, i + 3 * hidden))
          .intoArray(gates, i + 3 * hidden);
    }
    if (vectorEnd < hidden) {
      super.computeGates(gates, index, hidden, vectorEnd);
    }
  }

  @Override
  public void updateState(
      float[] gates,
      int index,
      int hidden,
      int from,
      float updateWeight,
      MatrixCursor previous,
      MatrixCursor next) {
    int vectorEnd = hidden & -LANES;
    FloatVector one = FloatVector.broadcast(SPECIES, 1f);
    for (int i = from; i < vectorEnd; i += LANES) {
      FloatVector candidate =
          FloatVector.broadcast(SPECIES, 2f)
              .div(FloatVector.fromArray(SPECIES, gates, index + 3 * hidden + i).add(one))
              .sub(one);
      FloatVector before = FloatVector.fromArray(SPECIES, previous.values, previous.offset + i);
      FloatVector moved =
          one.sub(FloatVector.fromArray(SPECIES, gates, index + 2 * hidden + i)).mul(updateWeight);
      candidate.intoArray(gates, index + 3 * hidden + i);
      moved.fma(candidate.sub(before), before).intoArray(next.values, next.offset + i);
    }
    if (vectorEnd < hidden) {
      super.updateState(gates, index, hidden, vectorEnd, updateWeight, previous, next);
    }
  }

  @Override
  public float updateStateBackward(
      float[] gates,
      int index,
      int hidden,
      int from,
      float updateWeight,
      MatrixCursor previous,
      MatrixCursor state) {
    int vectorEnd = hidden & -LANES;
    FloatVector one = FloatVector.broadcast(SPECIES, 1f);
    FloatVector flush = FloatVector.broadcast(SPECIES, FLUSH);
    FloatVector weightGradient = FloatVector.zero(SPECIES);
    for (int i = from; i < vectorEnd; i += LANES) {
      FloatVector update = FloatVector.fromArray(SPECIES, gates, index + 2 * hidden + i);
      FloatVector candidate = FloatVector.fromArray(SPECIES, gates, index + 3 * hidden + i);
      FloatVector gradient = FloatVector.fromArray(SPECIES, state.values, state.offset + i);
      FloatVector opened = gradient.mul(one.sub(update));
      FloatVector pull =
          opened.mul(
              candidate.sub(FloatVector.fromArray(SPECIES, previous.values, previous.offset + i)));
      FloatVector moved = opened.mul(updateWeight);
      weightGradient = weightGradient.add(pull);
      pull.mul(-updateWeight)
          .fma(update, flush)
          .sub(flush)
          .intoArray(gates, index + 2 * hidden + i);
      moved
          .fma(one.sub(candidate.mul(candidate)), flush)
          .sub(flush)
          .intoArray(gates, index + 3 * hidden + i);
      gradient.sub(moved).add(flush).sub(flush).intoArray(state.values, state.offset + i);
    }
    weightGradient.intoArray(lanes, 0);
    return VectorLaneSums.sum(lanes, 0)
        + (vectorEnd < hidden
            ? super.updateStateBackward(
                gates, index, hidden, vectorEnd, updateWeight, previous, state)
            : 0);
  }

  @Override
  public void computeGatesBackward(float[] gates, int index, int hidden, int from) {
    int vectorEnd = hidden & -LANES;
    FloatVector one = FloatVector.broadcast(SPECIES, 1f);
    FloatVector flush = FloatVector.broadcast(SPECIES, FLUSH);
    for (int i = index + from; i < index + vectorEnd; i += LANES) {
      FloatVector reset = FloatVector.fromArray(SPECIES, gates, i + hidden);
      FloatVector recalledGradient =
          FloatVector.fromArray(SPECIES, gates, i + 3 * hidden).fma(reset, flush).sub(flush);
      recalledGradient
          .mul(FloatVector.fromArray(SPECIES, gates, i))
          .mul(one.sub(reset))
          .intoArray(gates, i + hidden);
      recalledGradient.intoArray(gates, i);
    }
    if (vectorEnd < hidden) {
      super.computeGatesBackward(gates, index, hidden, vectorEnd);
    }
  }
}
