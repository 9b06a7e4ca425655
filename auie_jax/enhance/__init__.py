"""Arrays in, arrays out: models, the apply step, streams and export."""
