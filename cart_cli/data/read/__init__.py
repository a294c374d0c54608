"""From files, pipes and frames to pieces of whole rows."""
