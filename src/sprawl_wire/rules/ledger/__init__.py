"""A city's ledger: its chain, the book, the endpoint view and spending."""
