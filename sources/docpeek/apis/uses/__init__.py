"""Which of a library's names a project's own code uses."""
