package tempograph.series.var;

/**
 * An autoregression's coefficients, in the layout for batched forecast paths.
 *
 * @param lagged its rows are by lag and source
 * @param terms by target and term; the intercept is the first term
 */
@SuppressWarnings("ArrayRecordComponent")
public record Coefficients(SparseCoefficients lagged, double[][] terms) {}
