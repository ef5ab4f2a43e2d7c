export const MINUTE_MS = 60_000
export const HOUR_MS = 60 * MINUTE_MS
export const DAY_MS = 24 * HOUR_MS

/** The tolerated difference between the clocks of two instances, or of an instance and an identity provider. */
const MAX_CLOCK_SKEW_MS = 2 * MINUTE_MS

/**
 * Returns the latest timestamp, in epoch milliseconds, that can describe a past event. A later one was written
 * while the clock was ahead, and must not be trusted.
 */
export const getMaxTrustedTime = () => Date.now() + MAX_CLOCK_SKEW_MS
