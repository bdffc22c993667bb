"""Penalties on the standardised coefficients. A penalty never sees x or the loss."""
