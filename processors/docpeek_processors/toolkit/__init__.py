"""What formats share. Like them, it knows docpeek only through `docpeek.plugin`."""
