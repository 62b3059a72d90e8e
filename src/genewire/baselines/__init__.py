"""The methods that genewire is compared with, a file each. docs/methods/baselines.md describes them."""
