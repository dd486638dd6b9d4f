"""Splitting a data set so that nothing leaks from one side to the other."""
