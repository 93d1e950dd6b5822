"""Plots of kernels and of the events that a signal is made of."""
