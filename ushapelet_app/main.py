"""What `panel serve ushapelet_app` runs for each browser tab."""

from ushapelet_app.frame import create_app

create_app().servable(title="ushapelet")
