"""The loader that downloads and parses a page without rendering it."""
