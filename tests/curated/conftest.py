import pytest

from . import pipelines


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    return pipelines.save_checkpoint(tmp_path_factory.mktemp("checkpoint"))


@pytest.fixture(scope="session")
def loaders(tmp_path_factory):
    return pipelines.wordpiece_loaders(tmp_path_factory.mktemp("vocabulary"))


@pytest.fixture(scope="session")
def saved(tmp_path_factory, checkpoint, loaders):
    """A folder with a trained pipeline of each kind."""
    folder = tmp_path_factory.mktemp("saved")
    curated = pipelines.curated_pipeline(pipelines.curated_model(), loaders)
    curated.to_disk(folder / "curated")
    pipelines.transformers_pipeline(checkpoint).to_disk(folder / "transformers")
    return folder
