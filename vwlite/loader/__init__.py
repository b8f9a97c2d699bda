"""Loading the input as chunks of rows, on several threads and pass after pass."""
