"""Words, names and the features of units. Nothing here does any input or output."""
