"""What one browser tab holds and does. Nothing here knows of widgets."""
