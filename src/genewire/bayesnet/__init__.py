"""Bayesian networks of steady states: the methods `bayesnet` and `ic`, and tools for a graph of your own."""

from genewire.bayesnet.causation import infer_ic
from genewire.bayesnet.method import infer
from genewire.bayesnet.predict import steady_changes
from genewire.bayesnet.tools import FittedNetwork, fit_graph, pdag, score_graph

__all__ = ["FittedNetwork", "fit_graph", "infer", "infer_ic", "pdag", "score_graph", "steady_changes"]
