"""The fields of a row that point into its context: finding them, judging them and moving them."""
