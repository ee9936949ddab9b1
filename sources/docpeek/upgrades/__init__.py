"""What an upgrade changes, and which of that a project's code uses."""
