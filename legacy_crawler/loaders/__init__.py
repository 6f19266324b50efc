"""The loaders: each loads a page and runs the injected script on it."""
