"""Calling a provider: an endpoint, its URL, a request's body, usage and retries."""
