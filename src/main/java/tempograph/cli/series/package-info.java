/** Internal: the {@code series} commands. */
package tempograph.cli.series;
