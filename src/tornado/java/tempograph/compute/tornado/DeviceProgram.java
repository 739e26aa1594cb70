package tempograph.compute.tornado;

import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task4;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/**
 * What runs on a device, over a heap of type {@code A}.
 *
 * @param launchCount the tasks of its graph. TornadoVM compiles each, so more would slow the start
 * @param opcodeCount {@code interpret} has a case for each opcode from 0 to this, exclusive
 * @param wrap makes an array of a segment that starts with TornadoVM's header
 * @param unpack copies the upload buffer to the start of the heap; its last array has the element
 *     count
 * @param interpret executes the instructions of one launch; its last array has the launch index
 */
record DeviceProgram<A extends TornadoNativeArray>(
    int elementBytes,
    int launchCount,
    int opcodeCount,
    Function<MemorySegment, A> wrap,
    Task4<KernelContext, A, A, IntArray> unpack,
    Task4<KernelContext, A, IntArray, IntArray> interpret) {}
