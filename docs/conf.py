"""Sphinx settings. Build the manual with `make docs`."""

from genewire import __version__

project = "genewire"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "literal"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
suppress_warnings = ["misc.highlighting_failure"]  # there is no lexer for csv
html_theme = "furo"
html_show_copyright = False
