"""vwlite timed beside its peers. Each module has a `measure(inputs, repeats)` that prints."""
