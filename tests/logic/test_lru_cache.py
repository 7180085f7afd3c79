from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness._utils.lru_cache import LruCache


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6))))
def test_cache_keeps_the_most_recently_used_keys(operations):
    cache, expected_keys = LruCache(3), []
    for is_write, key in operations:
        if is_write:
            cache[key] = str(key)
        else:
            assert cache.get(key) == (str(key) if key in expected_keys else None)
        if is_write or key in expected_keys:
            expected_keys = [*(other for other in expected_keys if other != key), key][-3:]
        assert list(cache) == expected_keys
