"""Turns a location into a site: finds its processor, then reads its catalogue and its pages."""
