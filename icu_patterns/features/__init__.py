"""One folder per feature. `registry` lists them."""
