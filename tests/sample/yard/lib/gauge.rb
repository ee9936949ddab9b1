# Everything about the tides.
module Tide
  # Anything that measures.
  class Sensor
    # Sets the zero mark again.
    def calibrate; end
  end

  # One measuring post on the shore.
  #
  # @example
  #   if gauge.read < 0.5 && dry
  #     walk
  #   end
  # @since 1.0
  class Gauge < Sensor
    # The most stations that are open at once.
    STATIONS_MAX = 8

    # How often a failed reading is repeated.
    attr_accessor :retries

    # Opens the gauge at a station.
    def self.open(station)
      new(:secret_source)
    end

    # @overload read
    #   Reads the present height.
    # @overload read(hours)
    #   Forecasts the height some hours ahead.
    #   @param hours [Integer] how far to look
    # @since 1.2
    def read(hours = 0); end

    # Tells whether the rocks are bare.
    # @return [Boolean] true at low water
    def dry?; end

    # Reads the height in fathoms.
    # @deprecated Use {#read} instead.
    def fathoms; end
  end
end
