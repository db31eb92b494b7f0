"""Each expert paper's own evaluation, with its baselines and ablations. Every module has a `study`."""
