import pytest


@pytest.fixture(scope="session", autouse=True)
def _no_work_is_kept_in_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("USHAPELET_STATE", str(tmp_path_factory.mktemp("state")))
        yield
