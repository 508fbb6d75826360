"""Running the notebooks: parameters and presets, outputs, the report, sweeps and the command line."""
