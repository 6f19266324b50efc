"""One run in this process: reading its task, starting it, dispatching its visits, ending it."""
