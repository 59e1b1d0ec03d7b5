"""From a PyMC model to checked draws. Nothing here draws a figure."""
