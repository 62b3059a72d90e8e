"""The verbs of the library, a file each, and the `Network` that users hold."""
