"""Tables: each file format gives a `Table`, and `layouts` finds the series in it."""
