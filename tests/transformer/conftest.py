import pytest

from .tiny import save_checkpoint


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return save_checkpoint(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def modernbert(tmp_path_factory):
    return save_checkpoint(tmp_path_factory.mktemp("modernbert"), "modernbert")


@pytest.fixture(params=["bert", "modernbert"])
def checkpoint(request):
    """One for each engine."""
    return request.getfixturevalue(request.param)
