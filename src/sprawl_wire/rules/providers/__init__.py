"""What is true of providers: their URLs, keys, usage, failures, responses and prices."""
