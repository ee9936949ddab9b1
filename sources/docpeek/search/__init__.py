"""Finding what answers a term, in five steps.

For each site, `retrieving` gathers candidates and `scoring` gives each a score. `ordering` then
merges the sites and reorders the whole, and `repeats` leaves out what would be shown twice.
"""
