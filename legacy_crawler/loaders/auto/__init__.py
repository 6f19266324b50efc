"""Automatic rendering: finds out which pages need the browser."""
