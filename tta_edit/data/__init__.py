"""Users' data sets and their edit logs: reading them, and writing them back as they came."""
