package org.tidepool;

/** Anything that measures. */
public abstract class Sensor {
    /** Sets the zero mark again. */
    public void calibrate() {}
}
