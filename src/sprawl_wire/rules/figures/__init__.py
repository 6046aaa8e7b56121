"""A model's window and ceiling: the ladder and the presets."""
