"""Shift-invariant feature learning: the waveforms that a signal is made of."""
