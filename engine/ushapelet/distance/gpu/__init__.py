"""The distance sweep on a CUDA GPU. Only a search with `device="cuda"` imports it."""
