"""One module a file format. `export(variant, path)` writes the formula weights in it."""
