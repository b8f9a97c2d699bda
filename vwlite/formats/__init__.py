"""The files that vwlite writes, and the model files that it reads back."""
