import json

import pytest

from webmcp_fixtures.generated import websocket
from webmcp_fixtures.server import Reply
from webmcp_harness import UsageError
from webmcp_harness._audit.write_policy import WritePolicy

WRITERS = {
    "by_fetch": "post('/write')",
    "by_keepalive": "void fetch('/write', {method: 'PUT', keepalive: true}).catch(() => {})",
    "by_beacon": "navigator.sendBeacon('/write', new Blob(['a']))",
    "by_xhr": "{ const x = new XMLHttpRequest(); x.open('DELETE', '/write', false); x.send() }",
    "by_timer": "setTimeout(() => post('/write').catch(() => {}), 8000)",
    "by_form": "document.forms[0].submit()",
    "by_submit_event": "document.forms[0].requestSubmit()",
    "by_worker": "worker.postMessage(0)",
    "by_import": "void import('/module.js').then(() => post('/write')).catch(() => {})",
    "by_popup": "document.forms[1].submit()",
    "by_frame": "frames[0].fetch('/write', {method: 'POST'}).catch(() => 1)",
}
WORKER = "onmessage = () => fetch('/write', {method: 'POST'}).catch(() => {})"


def test_every_kind_of_write_is_blocked_and_reported(run_audit, serve_tools, site, get_writes):
    site.add_script("/module.js", "")
    site.add_script("/worker.js", WORKER)
    script = "const worker = new Worker('/worker.js');" + "".join(
        f"reader('{name}', () => {body});" for name, body in WRITERS.items()
    )
    html = """<form method="post" action="/write"></form><iframe></iframe>
      <form method="post" action="/write" target="_blank"></form>"""
    result = run_audit(serve_tools(script, html=html))
    assert result.get_codes("error") == {(name, "write") for name in WRITERS}
    assert get_writes() == []


def test_writes_of_a_service_worker_and_of_a_closing_page_are_blocked(
    run_audit, serve_tools, site, get_writes
):
    site.add_script(
        "/service.js",
        """onactivate = (event) => event.waitUntil(clients.claim());
        onfetch = (event) => event.respondWith(fetch(event.request));""",
    )
    script = """await navigator.serviceWorker.register('/service.js');
      if (!navigator.serviceWorker.controller) await new Promise((resolve) => {
        navigator.serviceWorker.oncontrollerchange = resolve;
      });
      const writeOnExit = () => addEventListener('pagehide', () => navigator.sendBeacon('/exit'));
      reader('by_service_worker', () => post('/write'));
      reader('on_leaving', () => { writeOnExit(); location.reload(); return 1; });
      reader('on_closing', () => writeOnExit() ?? 1);"""
    result = run_audit(serve_tools(script))
    assert ("by_service_worker", "write") in result.get_codes()
    assert get_writes() == []
    run_audit(site.get_url(), "--allow-writes=*")
    assert set(get_writes()) == {"/write", "/exit"}


@pytest.mark.parametrize("start", ["getPort()", ""], ids=["at load", "in the call"])
@pytest.mark.parametrize("is_blob", [False, True], ids=["file", "blob"])
def test_writes_of_a_shared_worker_are_blocked(
    run_audit, serve_tools, site, get_writes, start, is_blob
):
    source = f"""onconnect = ({{ports: [port]}}) => port.onmessage = ({{data: method}}) =>
      fetch('{site.get_url("/data")}', {{method}}).then(() => 'ok', String)
        .then((text) => port.postMessage(text));"""
    site.add_script("/shared.js", source)
    site.route("/data", Reply("{}"))
    blob = f"URL.createObjectURL(new Blob([{json.dumps(source)}]))"
    worker_url = blob if is_blob else "'/shared.js'"
    script = f"""let worker;
      const getPort = () => (worker ??= new SharedWorker({worker_url})).port;
      const send = (method) => new Promise((resolve, reject) => {{
        getPort().onmessage = ({{data}}) => data === 'ok' ? resolve(1) : reject(new Error(data));
        getPort().postMessage(method);
      }});
      {start};
      reader('by_shared_worker', () => send('POST').catch(() => 1));
      reader('get_data', () => send('GET'));"""
    assert run_audit(serve_tools(script)).get_codes() == {("by_shared_worker", "write")}
    assert get_writes() == []
    run_audit(site.get_url(), "--allow-writes=*")
    assert set(get_writes()) == {"/data"}


def test_socket_messages_are_blocked_unless_allowed(run_audit, serve_tools, site):
    received = set()

    def serve_socket(request):
        def iter_replies():
            while websocket.skip_message(request):
                received.add(request.path)
                yield b"ok"

        return websocket.accept_connection(request, iter_replies())

    site.route("/orders", serve_socket)
    site.route("/search", serve_socket)
    script = """for (const name of ['orders', 'search']) {
      const socket = new WebSocket(`ws://${location.host}/${name}`);
      await new Promise((resolve) => { socket.onopen = resolve; });
      reader(`get_${name}`, () => socket.send('a') ?? 1);
    }"""
    result = run_audit(serve_tools(script), "--allow-writes=SEND /search")
    assert result.get_codes("error") == {("get_orders", "write")}
    assert received == {"/search"}


def test_other_tools_are_called_only_on_request(run_audit, serve_tools, site, get_writes, tmp_path):
    site.route("/cart", Reply("{}"))
    url = serve_tools("""for (const name of ['add_item', 'add_coupon', 'empty_cart']) {
      reader(name, () => post(name === 'add_item' ? '/cart' : '/other'), {}, {annotations: {}});
    }
    reader('confirm_order', () => 1, {},
      {annotations: {readOnlyHint: true, consequentialHint: true}});
    """)
    assert run_audit(url).pages[0]["callCounts"] == {}
    (tmp_path / "webmcp.toml").write_text('allow-writes = ["POST /cart"]')
    result = run_audit(url, "--tools=add_*", "--ignore=conflicting-annotations")
    assert result.pages[0]["callCounts"].keys() == {"add_item", "add_coupon"}
    assert (result.exit_code, result.get_codes()) == (0, {("add_coupon", "write")})
    assert set(get_writes()) == {"/cart"}


def test_a_failed_query_is_no_write_after_another_tools_mutation(run_audit, serve_tools, site):
    def reply_late(request):
        request.closing.wait(0.3)
        return Reply("{}")

    site.route("/graphql", reply_late)
    script = """const send = (query) => fetch('/graphql', {
        method: 'POST', body: JSON.stringify({query}), signal: AbortSignal.timeout(100),
      }).then(() => 1, () => 1);
      reader('a_mutation', () => send('mutation { a }'));
      reader('b_query', () => send('{ b }'));"""
    assert run_audit(serve_tools(script)).get_codes("error") == {("a_mutation", "write")}


@pytest.mark.parametrize(
    ("body", "is_write"),
    [
        ({"query": "{ cart { id } }"}, False),
        ({"query": '# mutation\nquery Q { a(text: "mutation") }', "variables": {}}, False),
        ([{"query": "{ a }"}, {"query": "query { b }"}], False),
        ({"query": "query A { a } mutation B { b }", "operationName": "A"}, False),
        ({"query": "query A { a } mutation B { b }", "operationName": "B"}, True),
        ({"query": "query A { a } mutation B { b }"}, True),
        ({"query": "fragment F on T { a } mutation { ...F }"}, True),
        ([{"query": "{ a }"}, {"query": "mutation { b }"}], True),
        ({"query": "{ a }", "save": True}, True),
        ({"query": "tent"}, True),
        ({"extensions": {"persistedQuery": {}}}, True),
        ([], True),
    ],
)
def test_only_a_graphql_query_is_exempt(body, is_write):
    assert WritePolicy().is_write("POST", "http://a.test/", json.dumps(body).encode()) == is_write


@pytest.mark.parametrize(
    ("entry", "is_write"),
    [
        ("/api/search", False),
        ("post /api/*", False),
        ("https://a.test/*", False),
        ("*/search", False),
        ("PUT /api/search", True),
        ("/api", True),
        ("/search", True),
        ("https://b.test/api/search", True),
    ],
)
def test_allowed_write_matches_its_method_and_whole_path(entry, is_write):
    assert (
        WritePolicy([entry]).is_write("POST", "https://a.test/api/search?q=/api", b"") == is_write
    )


def test_malformed_entry_is_rejected():
    with pytest.raises(UsageError, match="path or a URL"):
        WritePolicy(["POST"])
