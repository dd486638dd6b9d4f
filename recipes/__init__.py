"""Training, its configs, and the studies and benchmark behind the published figures."""
