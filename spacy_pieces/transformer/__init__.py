"""Hugging Face encoders as spaCy layers.

`architectures`, `settings`, `spans` and `vectors` import without torch.
"""
