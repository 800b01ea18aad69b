"""A page on which to drop photos, and the JSON API under it."""
