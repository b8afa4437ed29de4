"""Hugging Face encoders as spaCy layers.

`architectures`, `configs`, `settings`, `spans` and `vectors` import without torch.
"""
