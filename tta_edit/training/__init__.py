"""Training a tag team."""
