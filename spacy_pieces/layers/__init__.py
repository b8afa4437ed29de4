"""Trainable layers over pieces that need no torch."""
