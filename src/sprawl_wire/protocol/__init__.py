"""Both sides of a connection, with no socket, clock or thread."""
