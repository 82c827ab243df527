"""What the pages can show and change while they are served. Nothing here knows of HTTP."""
