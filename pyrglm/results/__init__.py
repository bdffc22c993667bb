"""What all results share: read-only arrays, and printed tables."""
