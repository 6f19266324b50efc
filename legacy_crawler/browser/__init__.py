"""Chromium: launching it, and its tabs."""
