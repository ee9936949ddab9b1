"""Sites that publish no list of their names: finding their root, their pages and their text."""
