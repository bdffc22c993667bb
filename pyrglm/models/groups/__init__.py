"""What the models with group penalties share."""
