"""The function behind each command. Each imports its models itself, once its arguments are checked."""
