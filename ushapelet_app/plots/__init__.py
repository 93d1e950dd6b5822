"""Pure functions from results to HoloViews objects, for the screen and for export alike."""
