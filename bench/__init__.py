"""Benchmarks. Each reports ratios measured in one run; docs/internals/figures.md holds the figures."""
