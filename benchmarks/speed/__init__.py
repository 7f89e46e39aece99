"""The ratios of docs/speed.md. Each module in `ratio.MODULES` measures its own."""
