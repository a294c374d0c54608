"""The sections of the web page."""
