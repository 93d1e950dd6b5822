"""The Kernels page: the waveforms that the signal is made of."""

from ushapelet_app.pages.kernels.page import KernelsPage

__all__ = ["KernelsPage"]
