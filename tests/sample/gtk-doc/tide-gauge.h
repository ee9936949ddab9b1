/**
 * SECTION:tide-gauge
 * @title: Gauges
 * @short_description: measuring posts on the shore
 *
 * Leave the rocks an hour before the flood.
 */

/**
 * tide_gauge_read:
 * @hours: how far to look
 *
 * Forecasts the height some hours ahead.
 *
 * Returns: metres above the chart's zero
 * Since: 1.2
 */
double tide_gauge_read (int hours);

/**
 * tide_gauge_fathoms:
 *
 * Reads the height in fathoms.
 *
 * Returns: fathoms
 * Deprecated: 1.2: Use tide_gauge_read() instead.
 */
double tide_gauge_fathoms (void);
