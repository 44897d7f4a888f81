"""Benchmarks. Each reports ratios measured in one run; docs/performance.md holds the figures."""
