"""Results as files of arrays and JSON."""
