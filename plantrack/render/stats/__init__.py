"""The views of `stats`: `view` words the figures once, and the others lay them out."""
