import json

from support.agent import MODERN, Agent, get_text
from webmcp_fixtures.server import Reply

FRAME = '<iframe allow="tools" src="{}"></iframe>'


def test_annotations_and_titles_map_to_mcp(visit):
    tools = visit("""
        tool("plain");
        tool("read", () => 1, {title: "Read", annotations: {readOnlyHint: true}});
        tool("pay", () => 1, {annotations: {consequentialHint: true, untrustedContentHint: true}});
    """).get_tools()
    read, pay = tools["read"].annotations, tools["pay"].annotations
    assert (tools["read"].title, tools["read"].description) == ("Read", "Does read")
    assert (read.read_only_hint, read.destructive_hint, read.open_world_hint) == (True, None, None)
    assert (pay.read_only_hint, pay.destructive_hint, pay.open_world_hint) == (False, True, True)
    assert tools["pay"].meta["webmcp/untrustedContentHint"]
    assert tools["plain"].input_schema == {"type": "object", "properties": {}}


def test_tools_with_invalid_schemas_are_listed_and_callable(visit, site):
    remote = site.get_url("/remote.json")
    deep = {"type": "object"}
    for _ in range(98):
        deep = {"type": "object", "properties": {"a": deep}}
    schemas = [
        {},
        [1],
        deep,
        {"type": "string"},
        {"type": "object", "properties": 7, "required": "a", "$schema": 1},
        {"type": "object", "properties": {"a": {"$ref": remote}}, "$schema": remote},
        {"type": "object", "properties": {"a": {"type": "array", "x-mcp-header": "a b"}}},
        {"type": "object", "properties": {"\ud800": {"description": "\udc00"}}},
    ]
    agent = visit(f"""{json.dumps(schemas)}.forEach((schema, i) => tool(
        `t${{i}}`, () => ({{a: {{}}}}),
        {{description: "\\ud800", inputSchema: schema,
         outputSchema: schema.$schema ? schema : {{}}}}));""")
    names = [f"t{index}" for index in range(len(schemas))]
    assert list(agent.get_tools()) == ["go", *names]
    assert remote not in agent.list_tools().model_dump_json()
    assert [agent.call(name).structured_content for name in names] == [{"a": {}}] * len(names)
    assert "/remote.json" not in [request.path for request in site.requests]


def test_duplicate_tool_names_get_unique_stable_names(visit, site):
    frame = site.add_page("""tool("find", () => "frame")""", path="/frame")
    agent = visit(
        """tool("drop", tool("find", () => "top")); tool("find_2");""", FRAME.format(frame)
    )
    assert frame in agent.get_tools()["find_3"].description
    results = [get_text(agent.call(name)) for name in ("find", "find_2", "find_3")]
    assert results == ["top", "find_2", "frame"]
    agent.call("drop")
    assert agent.call("find").is_error
    assert get_text(agent.call("find_3")) == "frame"


def test_cross_origin_is_relative_to_current_top_document(visit, site):
    frames = ""
    for name, host in ("numeric", "127.0.0.1"), ("named", "localhost"):
        site.add_page(f"tool('{name}')", path=f"/{name}")
        frames += FRAME.format(site.get_url(f"/{name}", host))
    assert set(visit(html=frames).get_tools()) == {"go", "numeric"}
    agent = visit(html=frames, host="localhost")
    assert set(agent.get_tools()) == {"go", "named"}
    assert agent.call("numeric").is_error
    assert "numeric" not in get_text(agent.call("numerik"))
    assert "--cross-origin" in agent.stderr


def test_cross_origin_option_exposes_cross_origin_tools(site):
    site.add_page("""tool("find", () => "frame")""", path="/frame")
    url = site.add_page("""tool("find")""", FRAME.format(site.get_url("/frame", "localhost")))
    with Agent(MODERN, url, "--cross-origin") as agent:
        assert agent.get_tools()["find_2"].meta["webmcp/origin"] == site.get_url("", "localhost")
        result = agent.call("find_2")
        assert (result.content[0].text, result.meta["webmcp/untrusted"]) == ("frame", True)


def test_credentials_in_url_are_sent_and_do_not_break_relative_requests(site):
    def require_password(request):
        if request.headers.get("Authorization") == "Basic YWRhOnMzY3JldA==":
            return Reply("granted")
        return Reply(status=401, headers={"WWW-Authenticate": "Basic"})

    site.route("/private", require_password)
    url = site.add_page("tool('read', async () => (await fetch('/private')).text())")
    with Agent(MODERN, url.replace("://", "://ada:s3cret@")) as agent:
        assert get_text(agent.call("read")) == "granted"
        assert "s3cret" not in agent.stderr
