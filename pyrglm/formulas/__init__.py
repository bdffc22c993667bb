"""R's model formulas: from text and a data frame to the columns of a model."""
