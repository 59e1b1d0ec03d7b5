"""The notebooks as slides: an offline deck with its handout, and the same deck with live code."""
