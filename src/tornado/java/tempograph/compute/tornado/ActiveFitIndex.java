package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;

/**
 * On the device: the fits that an instruction acts on, each of which has {@code itemsPerFit} items.
 */
record ActiveFitIndex(DoubleMatrixView fits, int itemsPerFit) {
  static ActiveFitIndex read(DoubleArray heap, InstructionDecoder decoder) {
    return new ActiveFitIndex(DoubleMatrixView.read(heap, decoder), decoder.readInt());
  }

  int getFit(int item) {
    return (int) fits.get(0, item / itemsPerFit);
  }

  int getLocalIndex(int item) {
    return item % itemsPerFit;
  }
}
