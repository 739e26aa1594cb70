/** Internal: runs and describes the commands for the Python package in {@code src/python}. */
package tempograph.cli.python;
