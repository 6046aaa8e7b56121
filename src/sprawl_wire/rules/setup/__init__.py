"""What a probe, an attach and a selection record, and the figures ladder."""
