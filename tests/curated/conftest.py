import shutil
from importlib.util import find_spec

import pytest

from . import pipelines

# It has no release for the newest Pythons.
CURATED_PACKAGE = "spacy_curated_transformers"


@pytest.fixture(params=["curated", "transformers"])
def kind(request):
    if request.param == "curated":
        pytest.importorskip(CURATED_PACKAGE)
    return request.param


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    return pipelines.save_checkpoint(tmp_path_factory.mktemp("checkpoint"))


@pytest.fixture(scope="session")
def loaders(tmp_path_factory):
    pytest.importorskip(CURATED_PACKAGE)
    return pipelines.wordpiece_loaders(tmp_path_factory.mktemp("vocabulary"))


@pytest.fixture(scope="session")
def saved(tmp_path_factory, checkpoint, request):
    """A folder with a trained pipeline of each kind."""
    folder = tmp_path_factory.mktemp("saved")
    if find_spec(CURATED_PACKAGE):
        loaders = request.getfixturevalue("loaders")
        curated = pipelines.curated_pipeline(pipelines.curated_model(), loaders)
        curated.to_disk(folder / "curated")
    pipelines.transformers_pipeline(checkpoint).to_disk(folder / "transformers")
    return folder


@pytest.fixture
def source(saved, tmp_path):
    """A copy of the curated pipeline."""
    pytest.importorskip(CURATED_PACKAGE)
    return shutil.copytree(saved / "curated", tmp_path / "source")
