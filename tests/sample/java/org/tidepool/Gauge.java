package org.tidepool;

/**
 * One measuring post on the shore.
 *
 * <pre>{@code
 * if (gauge.read() < 0.5 && dry) {
 *     walk();
 * }
 * }</pre>
 *
 * @since 1.0
 */
public class Gauge extends Sensor {
    /** How often a failed reading is repeated. */
    public int retries;

    /** Which way the water moves. */
    public enum Phase {
        /** The water leaves. */
        EBB,
        /** The water returns. */
        FLOOD
    }

    /**
     * Opens the gauge at a station.
     *
     * @param station its code
     */
    public Gauge(String station) {}

    /**
     * Reads the present height.
     *
     * @return metres above the chart's zero
     */
    public double read() { return 0; }

    /**
     * Forecasts the height some hours ahead.
     *
     * @param hours how far to look
     * @param units the names of the units
     * @return metres above the chart's zero
     * @throws java.io.IOException if the buoy is silent
     * @since 1.2
     */
    public double read(int hours, String... units) throws java.io.IOException { return 0; }

    /**
     * Reads the height in fathoms.
     *
     * @return fathoms
     * @deprecated Use {@link #read()} instead.
     */
    @Deprecated
    public double fathoms() { return 0; }
}
