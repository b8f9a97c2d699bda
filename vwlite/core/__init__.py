"""What every other layer uses: errors, files, batches and the weight table."""
