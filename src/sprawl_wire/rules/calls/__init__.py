"""Calling an endpoint: its settled tuning, a request's body, retries and its list of models."""
