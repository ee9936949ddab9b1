"""The code that formats share. Like them, it knows docpeek only through `docpeek.plugin`."""
