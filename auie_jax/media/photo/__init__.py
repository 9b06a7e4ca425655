"""Photos, with one module for each format or step."""
