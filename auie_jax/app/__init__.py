"""`auie app`: a page in the browser, over `batch` and `enhance`."""
