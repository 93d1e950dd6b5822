"""Window statistics and the compiled loops: the only place a distance is computed."""
