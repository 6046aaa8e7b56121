"""A ledger: its chain, writing its events, the book and the book's view."""
