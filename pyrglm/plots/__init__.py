"""Plots of plain arrays, on Matplotlib. They know no model, and are imported on first use."""
