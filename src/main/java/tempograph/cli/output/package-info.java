/** Internal: progress, tables and output files of commands. */
package tempograph.cli.output;
