"""What a ledger spent, and what that cost at your own prices."""
