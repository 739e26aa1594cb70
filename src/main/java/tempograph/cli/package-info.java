/** Internal: the commands, which parse, call the library, and print. */
package tempograph.cli;
