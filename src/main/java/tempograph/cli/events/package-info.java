/** Internal: the {@code events} commands. */
package tempograph.cli.events;
