"""One Viewer per page: widgets and layout only."""
