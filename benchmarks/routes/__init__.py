"""The three routes to a feature. Each `measure` gives the cost of the features that it has."""
