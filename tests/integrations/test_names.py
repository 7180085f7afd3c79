import re

from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness._toolset.names import assign_names

PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
NAMES = st.sampled_from(["a", "a_2", "a_3", "a.b", "a_b", "", "1", "x" * 64, "x" * 65]) | st.text()
KEYS = st.lists(st.tuples(st.sampled_from("fgh"), NAMES), unique=True)


@given(KEYS, KEYS)
def test_names_are_valid_unique_and_stable(first_keys, second_keys):
    previous_names = assign_names(first_keys, {})
    names = assign_names(second_keys, previous_names)
    assert len(set(names.values())) == len(second_keys)
    assert all(PORTABLE_NAME.fullmatch(name) for name in names.values())
    assert all(names[key] == previous_names[key] for key in second_keys if key in previous_names)


@given(KEYS)
def test_valid_name_is_assigned_to_first_tool(keys):
    names = assign_names(keys, {})
    first_key_by_name = {name: (frame, name) for frame, name in reversed(keys)}
    assert all(
        names[key] == name
        for name, key in first_key_by_name.items()
        if PORTABLE_NAME.fullmatch(name)
    )


@given(KEYS, st.sets(NAMES))
def test_reserved_names_are_never_assigned(keys, reserved_names):
    names = assign_names(keys, assign_names(keys, {}), reserved_names)
    assert reserved_names.isdisjoint(names.values())
