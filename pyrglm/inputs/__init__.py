"""Turn what a user passes into checked arrays, or into an error that names the cause."""
