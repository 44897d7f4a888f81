from tests.support.memory_disk import tmp_path  # noqa: F401
