"""What every other layer stands on: settings, errors, files, batches and the weight table."""
