"""From a location to a site: its processor, its catalogue and its pages."""
