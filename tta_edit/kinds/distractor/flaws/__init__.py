"""Signs that a finished candidate is faulty. They run after the random draws, so they change no other."""
