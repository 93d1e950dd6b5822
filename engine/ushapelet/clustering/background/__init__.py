"""Telling patterns from noise, with surrogate data as the measure of chance."""
