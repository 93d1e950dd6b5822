"""What is worked on, as plain data that the pages, plots, exports and projects all use."""
