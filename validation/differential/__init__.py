"""Seeded random problems for every model, each verified and some solved again by others."""
