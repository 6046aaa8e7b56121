"""Setting an endpoint up: settling, the credential scan, model lists and attaching."""
