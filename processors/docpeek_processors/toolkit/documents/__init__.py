"""Reading documents as their authors wrote them, in a folder that no generator has built."""
