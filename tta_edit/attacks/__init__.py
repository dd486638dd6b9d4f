"""Jia and Liang's reference attacks. Unlike the adversary, they see the question and the answer."""
