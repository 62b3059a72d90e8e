"""A run folder: what its files hold (`contents`), and how they are safely replaced (`folder`)."""

from genewire.runfolder.contents import Page, identity, is_run, read_result
from genewire.runfolder.folder import RunFolder, claim

__all__ = ["Page", "RunFolder", "claim", "identity", "is_run", "read_result"]
