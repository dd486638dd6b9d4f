"""The kinds of edit. Each answers for its own candidates, cost and safety."""
