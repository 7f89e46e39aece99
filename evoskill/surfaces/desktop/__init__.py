"""Applications on an X11 display, seen in pixels."""
