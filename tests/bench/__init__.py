"""The benchmarks of `make bench`; docs/performance.md gives their method and figures.

A measure is a function that takes an empty scratch directory and yields `figures.Row`s. Name it in
the table of `__main__.py`. `AUTOTESTER` names the binary, as in the stories.
"""
