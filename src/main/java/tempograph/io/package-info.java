/**
 * Tables, times and files. {@link tempograph.io.InputException}, {@link tempograph.io.Progress},
 * {@link tempograph.io.DateOrder} and {@link tempograph.io.GraphFormat} are the API. All else here
 * is internal.
 */
package tempograph.io;
