package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat8;

/** On the device: the event program's heap, by value and by vector. */
record FloatHeapView(FloatArray values, VectorFloat8 vectors) {}
