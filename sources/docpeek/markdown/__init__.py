"""Line-by-line work on the Markdown that pages are kept as."""
