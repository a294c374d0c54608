"""The tree as a drawing: SVG, Graphviz and a web page."""
