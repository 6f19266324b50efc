"""The loader that renders a page in its identity's tab."""
