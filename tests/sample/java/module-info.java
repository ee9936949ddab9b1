/** Reads the tides. */
module tidepool.core {
    exports org.tidepool;
}
