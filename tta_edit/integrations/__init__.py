"""One thin module for each toolkit. Importing this package imports none of them."""
