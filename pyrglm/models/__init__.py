"""One subpackage per R package: its arguments, conventions and result types."""
