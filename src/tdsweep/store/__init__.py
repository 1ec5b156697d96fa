"""The only code that knows the folder format, which docs/output-format.md describes."""
