"""One module for each command, with `add_arguments` and `run`. Heavy imports wait for `run`."""
