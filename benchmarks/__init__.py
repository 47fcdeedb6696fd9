"""Speed and size, measured on installations that the benchmarks start themselves. See docs/figures.md."""
