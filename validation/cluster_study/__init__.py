"""The simulation of Bien and Wegkamp (2013), which compares the cluster lassos."""
