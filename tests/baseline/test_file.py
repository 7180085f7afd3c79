import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_fixtures.server import Reply
from webmcp_harness import UsageError
from webmcp_harness._baseline import Baseline, describe_differences
from webmcp_harness.sync_api import expect

json_values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.text("ab", max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


@given(json_values, json_values)
def test_schemas_differ_exactly_when_their_json_differs(old, new):
    lines = describe_differences(
        [{"name": "a", "inputSchema": old}], [{"name": "a", "inputSchema": new}]
    )
    assert bool(lines) == (json.dumps(old, sort_keys=True) != json.dumps(new, sort_keys=True))


def test_difference_has_its_path_and_an_excerpt_of_long_text():
    def create_records(kind, ending):
        schema = {"properties": {"id": {"type": kind}}}
        return [{"name": "a", "description": "x" * 500 + ending, "inputSchema": schema}]

    assert describe_differences(
        create_records("string", "old"), create_records("integer", "new")
    ) == [
        f'~ a changed: description: …{"x" * 40}old" -> …{"x" * 40}new"',
        '~ a changed: inputSchema.properties.id.type: "string" -> "integer"',
        '! a breaks callers: type of the input id went from "string" to "integer"',
    ]


def test_key_omits_host_and_values_but_distinguishes_pages(tmp_path):
    get_key = Baseline(tmp_path / "tools.json", missing_ok=True).get_key
    assert get_key("https://ada:pw@a.test:8") == get_key("http://b.test/") == "/"
    assert get_key("http://a.test/é?q=é x") == get_key("http://a.test/%C3%A9?q=%C3%A9%20x")
    assert (
        len({get_key(f"http://a.test/{suffix}") for suffix in ("", "?id=1", "?id=2", "#/a", "#/b")})
        == 5
    )
    assert get_key((tmp_path / "site/index.html").as_uri()) == "site/index.html"


def test_update_preserves_unicode_and_symbolic_links(tmp_path):
    (tmp_path / "link.json").symlink_to("tools.json")
    pages = {"/": [{"name": "a", "description": "日本語 \\\ud800"}]}
    Baseline(tmp_path / "link.json", missing_ok=True).update(pages)
    assert Baseline(tmp_path / "tools.json").pages == pages
    assert "日本語" in (tmp_path / "link.json").read_text(encoding="utf-8")


def test_concurrent_updates_lose_no_page(tmp_path):
    path = tmp_path / "tools.json"
    writers = {f"/{index}": Baseline(path, missing_ok=True) for index in range(8)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: writers[key].update({key: []}), writers))
    assert Baseline(path).pages == {key: [] for key in writers}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"formatVersion": 2}', "newer"),
        ('{"formatVersion": 1, "pages": {"/": {"tools": [{}]}}}', "The page / in"),
        ("<<<<<<< HEAD", "not valid JSON"),
    ],
)
def test_invalid_baseline_file_is_rejected(tmp_path, text, message):
    (tmp_path / "tools.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        Baseline(tmp_path / "tools.json", missing_ok=True)


def test_version_1_baseline_matches_its_page(attach, site):
    """The two sample files are frozen: users have baselines like this one."""
    samples, observer = Path(__file__).parent, attach()
    site.route("/shop", Reply((samples / "version-1.html").read_bytes()))
    site.add_page("tool('in_frame')", path="/frame")
    observer.goto(site.get_url("/shop?id=7#/cart"))
    expect(observer).to_match_baseline(samples / "version-1.json")
    assert len(Baseline(samples / "version-1.json").pages["/shop?id=~7902699b#/cart"]) == 3


def test_unredacted_version_1_entries_match_and_are_redacted_by_an_update(attach, site, tmp_path):
    description = "See /help?key=SECRET, or ask."
    tools = [{"name": "a", "description": description, "kind": "script"}]
    paths = "/a?SECRET", "/a#SECRET", "/a;jsessionid=SECRET", "/a#/reset?SECRET"
    path, observer = tmp_path / "tools.json", attach()
    pages = {key: {"tools": tools} for key in paths}
    path.write_text(json.dumps({"formatVersion": 1, "pages": pages}))
    for key in paths:
        script = f"tool('a', undefined, {{description: '{description}'}})"
        site.add_page(script, path=re.split("[?#]", key)[0])
        observer.goto(site.get_url(key))
        expect(observer).to_match_baseline(path)
    Baseline(path).update({})
    assert "SECRET" not in path.read_text()
    assert len(Baseline(path).pages) == len(paths)
    expect(observer).to_match_baseline(path)
