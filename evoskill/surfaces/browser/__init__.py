"""The Surface of a Chromium page, through Playwright. Private."""
