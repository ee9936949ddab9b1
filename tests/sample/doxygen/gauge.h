/** @file */

/**
 * @page walking Walking out
 *
 * @section safety Safety
 *
 * Leave the rocks an hour before the flood.
 *
 * @section switches Switches
 *
 * - @c TIDE_NO_CHECKS - turns off the checks of each reading.
 */

/** The most stations that are open at once. */
#define TIDE_STATIONS_MAX 8

/**
 * @defgroup driver The driver
 * @{
 */

/**
 * Opens the driver of a buoy.
 *
 * @param station Its code.
 */
int tide_open(const char *station);

/** @} */

/** Everything about the tides. */
namespace tide {

/** Which way the water moves. */
enum Phase {
    Ebb,  ///< The water leaves.
    Flood ///< The water returns.
};

/** Anything that measures. */
class Sensor {
public:
    /** Sets the zero mark again. */
    void calibrate();
};

/**
 * One measuring post on the shore.
 *
 * @code{.cpp}
 * if (gauge.read() < 0.5 && dry) {
 *     walk();
 * }
 * @endcode
 *
 * @since 1.0
 */
template <typename T> class Gauge : public Sensor {
public:
    /** How often a failed reading is repeated. */
    int retries;

    /**
     * Reads the present height.
     *
     * @return Metres above the chart's zero.
     */
    T read() const;

    /**
     * Forecasts the height some hours ahead.
     *
     * @param hours How far to look.
     * @param units The name of the units.
     * @warning A storm spoils the forecast.
     * @since 1.2
     */
    T read(int hours, const char *units = "m") const;

    /**
     * Reads the height in fathoms.
     *
     * @deprecated Use read() instead.
     */
    T fathoms() const;
};

}
