"""The engine: one path loop, one Newton loop, and three forms of its quadratic step."""
