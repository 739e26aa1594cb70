/** Internal: the {@code bench} commands. */
package tempograph.cli.bench;
