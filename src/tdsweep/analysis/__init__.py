"""From saved folders to findings: statistics on arrays, with no plotting and no training."""
