/** Gauges on the shore. */
package org.tidepool;
