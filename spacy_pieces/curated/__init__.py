"""Layers for spacy-curated-transformers: its `with_spans` and its `pooling`."""
