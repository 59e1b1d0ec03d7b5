"""The course as a static site, for readers who have installed nothing."""
