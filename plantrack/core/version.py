"""The version of the package, and of the engine that it vendors."""

VERSION = "2.2.0"
