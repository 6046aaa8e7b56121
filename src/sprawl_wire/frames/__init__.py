"""The shapes of the wire: declarations only, a file a topic."""
