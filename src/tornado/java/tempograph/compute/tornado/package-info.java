/**
 * The backend for devices that TornadoVM supports.
 *
 * <p>TornadoVM compiles each task of a graph anew, with its scalar arguments built in, while our
 * shapes change at every step. So a model has one device program, an interpreter, over one array,
 * the heap. A kernel call only adds {@link Instruction}s to a {@link CommandQueue}, which schedules
 * them into few launches. Each family of kernels has the method that writes an instruction beside
 * the static method that executes it on the device.
 *
 * <p>Device code may use records and small objects, which escape analysis removes, as long as they
 * hold no vectors. It may not use enums, static arrays or {@code >>>}, which becomes a signed
 * shift. The event model's code may not use doubles, which some devices lack. No two work items
 * write to the same address.
 */
package tempograph.compute.tornado;
