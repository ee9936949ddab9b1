"""What is done with a package's API in any language: look-up, pages, comparison and uses."""
