import base64
import json

import pytest

from support.processes import run_cli
from support.site import Site
from webmcp_fixtures.server import Reply
from webmcp_harness._sources.source_map import find_original_position

# The three generated lines come from lines 11, 21 and 31 of the source.
SOURCE_MAP = {"version": 3, "sources": ["../src/cart.ts"], "mappings": "AAUA;AAUA;AAUA"}
SCRIPT = """tool('get_cart',
  () => null.items,
  {annotations: {readOnlyHint: true}, description: 'x'});
//# sourceMappingURL="""
HTML = '<script src="/dist/app.js"></script>'


def test_findings_and_stacks_show_original_positions(run_audit, site):
    site.route("/dist/app.map", Reply(json.dumps(SOURCE_MAP)))
    site.add_script("/dist/app.js", SCRIPT + "app.map")
    url = site.add_page(html=HTML)
    assert run_cli(url).returncode == 0
    assert "/dist/app.map" not in [request.path for request in site.requests]
    assert run_audit(url).get_finding("get_cart", "throws")["source"] == "src/cart.ts:21:1"
    assert "src/cart.ts:21:1" in run_cli("call", url, "get_cart").stdout


def test_registration_site_goes_through_an_inline_map(run_audit, site):
    data = base64.b64encode(json.dumps(SOURCE_MAP).encode()).decode()
    script = "document.modelContext.registerTool({name: 'a', description: 'x', execute() {}})"
    site.add_script(
        "/dist/app.js", f"{script}\n//# sourceMappingURL=data:application/json;base64,{data}"
    )
    finding = run_audit(site.add_page(html=HTML)).get_finding("a", "short-description")
    assert finding["source"] == "src/cart.ts:11:1"


def test_map_on_another_origin_is_not_fetched(run_audit, site):
    with Site() as other_site:
        site.add_script("/dist/app.js", SCRIPT + "app.map")
        site.route("/dist/app.map", Reply(status=302, headers={"Location": other_site.get_url()}))
        finding = run_audit(site.add_page(html=HTML)).get_finding("get_cart", "throws")
        assert (other_site.requests, "/dist/app.js:2:" in finding["source"]) == ([], True)


@pytest.mark.parametrize(
    ("source_map", "position", "expected"),
    [
        ({"sources": ["a", "b"], "mappings": "AAAA,gBCgBE,E"}, (1, 16), ("a", 1, 1)),
        ({"sources": ["a", "b"], "mappings": "AAAA,gBCgBE,E"}, (1, 17), ("b", 17, 3)),
        ({"sources": ["a", "b"], "mappings": "AAAA,gBCgBE,E"}, (1, 19), None),
        ({"sources": ["webpack://app/./a.ts"], "mappings": "AAEA;AADA"}, (2, 1), ("a.ts", 2, 1)),
        ({"sources": ["a"], "sourceRoot": "src/", "mappings": "AAAA"}, (1, 1), ("src/a", 1, 1)),
        (
            {"sections": [{"offset": {"line": 4, "column": 0}, "map": SOURCE_MAP}]},
            (6, 1),
            ("src/cart.ts", 21, 1),
        ),
        (SOURCE_MAP, (9, 1), None),
        ({"sources": [], "mappings": "A!"}, (1, 1), None),
        (None, (1, 1), None),
    ],
)
def test_position_lookup(source_map, position, expected):
    assert find_original_position(source_map, *position) == expected
