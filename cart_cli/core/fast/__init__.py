"""The packed, threaded and compiled machinery. It makes the core fast and changes no answer."""
