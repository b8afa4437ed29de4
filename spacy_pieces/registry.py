"""The `model_loaders` registry, which spacy-curated-transformers shares."""

import catalogue
import spacy

model_loaders = catalogue.create("thinc", "model_loaders", entry_points=True)

# Only on spaCy's subclass: curated later creates it on thinc's, and that fails
# if it is already there.
if not hasattr(spacy.registry, "model_loaders"):
    spacy.registry.model_loaders = model_loaders  # type: ignore[attr-defined]
