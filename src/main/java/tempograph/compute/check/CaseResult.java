package tempograph.compute.check;

/**
 * A backend's result on one kernel case.
 *
 * @param error the worst difference in any output, divided by that output's largest expected value.
 *     It is infinite for a NaN, a stray write, or anything but zero in an all-zero output
 * @param detail where the worst difference is; empty if there is none
 */
public record CaseResult(String name, double error, boolean passed, String detail) {}
