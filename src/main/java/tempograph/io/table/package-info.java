/** Internal: streaming readers of CSV, JSON and Parquet tables. */
package tempograph.io.table;
