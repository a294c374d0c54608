"""What goes beyond greedy growth: a teacher, lookahead and node refitting."""
