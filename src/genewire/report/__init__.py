"""A `Result` for people to look at: the page, the figure and the notebook's summary."""
