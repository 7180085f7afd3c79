"""Headers and passwords reach the target's origin, and only it."""

import base64

import pytest

from support.site import get_tool_names
from webmcp_fixtures.server import Reply
from webmcp_harness import UsageError
from webmcp_harness.sync_api import send_headers

BASIC = "Basic " + base64.b64encode(b"ada:pass:word").decode()
CHALLENGE = Reply("Log in", status=401, headers={"WWW-Authenticate": 'Basic realm="site"'})


def create_redirect(url):
    return Reply(status=302, headers={"Location": url})


def get_header_by_path(site, header):
    """The header's value in the last request for each path."""
    return {
        request.path: request.headers[header]
        for request in site.requests
        if request.path != "/favicon.ico"
    }


def serve_page_with_all_request_types(site, other_site):
    """Makes every kind of request, to both origins, and registers `done` after the last."""
    cross_site_origin = f"http://localhost:{other_site.server_port}"

    def stream_events(request):
        yield b"data: first\n\n"
        request.closing.wait()

    site.route("/events", lambda request: Reply(stream_events(request), "text/event-stream"))
    site.route("/out", create_redirect(f"{cross_site_origin}/bounce"))
    other_site.route("/bounce", create_redirect(site.get_url("/back")))
    site.route("/to-other-port", create_redirect(other_site.get_url("/other-port")))
    site.route("/echo", lambda request: Reply(request.body))
    site.add_script("/worker.js", "fetch('/from-worker').then(() => postMessage(0))")
    site.add_script("/own.js", "")
    other_site.add_script("/foreign.js", "")
    site.add_page(path="/own-frame")
    other_site.add_page(path="/foreign-frame")
    return site.add_page(
        """const hold = document.modelContext.beginToolUpdate();
        const message = (from) => new Promise((resolve) => { from.onmessage = resolve; });
        await fetch('/out', {mode: 'no-cors'});
        // The full browser answers another origin's 401 with a login prompt, which stays open.
        const signal = AbortSignal.timeout(4000);
        await fetch('/to-other-port', {mode: 'no-cors', signal}).catch(() => {});
        await message(new Worker('/worker.js'));
        await message(new EventSource('/events'));
        if (document.readyState !== 'complete') {
          await new Promise((resolve) => { onload = resolve; });
        }
        tool(await (await fetch('/echo', {method: 'POST', body: 'done'})).text());
        hold.end();
        document.modelContext.toolsAreStable();""",
        f"""<script src="/own.js"></script><script src="{cross_site_origin}/foreign.js"></script>
        <img src="/image"><iframe src="/own-frame"></iframe>
        <iframe src="{cross_site_origin}/foreign-frame"></iframe>""",
    )


SAME_ORIGIN_PATHS = [
    *("/", "/own.js", "/image", "/own-frame", "/out", "/back", "/to-other-port"),
    *("/worker.js", "/from-worker", "/events", "/echo"),
]
CROSS_ORIGIN_PATHS = ["/foreign.js", "/foreign-frame", "/bounce", "/other-port"]


@pytest.mark.parametrize("flags", [(), ("--site-per-process",)])
def test_headers_are_sent_with_every_request_to_the_origin_and_no_other(
    attach, site, other_site, flags
):
    observer, url = attach("polyfill", *flags), serve_page_with_all_request_types(site, other_site)
    send_headers(observer.page, url, {"X-Key": "secret"})
    assert get_tool_names(observer.goto(url)) == ["done"]
    assert get_header_by_path(site, "X-Key") == dict.fromkeys(SAME_ORIGIN_PATHS, "secret")
    assert get_header_by_path(other_site, "X-Key") == dict.fromkeys(CROSS_ORIGIN_PATHS)


def test_command_binds_headers_and_credentials_to_the_origin(
    list_tools, site, other_site, tmp_path
):
    url = serve_page_with_all_request_types(site, other_site)
    page = site.routes["/"]
    site.route(
        "/", lambda request: page if request.headers["Authorization"] == BASIC else CHALLENGE
    )
    other_site.route("/other-port", CHALLENGE)
    file = tmp_path / "headers.txt"
    file.write_bytes(b"\xef\xbb\xbf# staging\r\n\r\nX-Key: secret\r\n")

    options = "--auth", "ada:pass:word", "--header", f"@{file}", "--header", "User-Agent: a:b"
    assert list_tools(url, *options) == ["done"]
    assert get_header_by_path(site, "X-Key") == dict.fromkeys(SAME_ORIGIN_PATHS, "secret")
    assert set(get_header_by_path(site, "User-Agent").values()) == {"a:b"}
    assert get_header_by_path(site, "Authorization")["/events"] == BASIC
    assert (
        get_header_by_path(other_site, "X-Key")
        == get_header_by_path(other_site, "Authorization")
        == dict.fromkeys(CROSS_ORIGIN_PATHS)
    )


def test_headers_do_not_follow_a_cross_origin_redirect(attach, site, other_site):
    observer = attach()
    url = site.route("/", create_redirect(other_site.add_page("tool('away')")))
    send_headers(observer.page, url, {"Authorization": "Bearer secret", "X-Key": "secret"})
    assert get_tool_names(observer.goto(url)) == ["away"]
    assert get_header_by_path(site, "Authorization") == {"/": "Bearer secret"}
    assert (
        get_header_by_path(other_site, "Authorization")
        == get_header_by_path(other_site, "X-Key")
        == {"/": None}
    )


def test_headers_preserve_cookies_and_playwright_routes(attach, site):
    observer = attach()
    url = site.add_page("tool(await (await fetch('/mocked')).text())")
    observer.page.context.add_cookies([{"name": "id", "value": "7", "url": url}])
    observer.page.route("**/mocked", lambda route: route.fulfill(body="from_mock"))
    send_headers(observer.page, url, {"X-Key": "secret"})
    assert get_tool_names(observer.goto(url)) == ["from_mock"]
    assert (get_header_by_path(site, "X-Key"), get_header_by_path(site, "Cookie")) == (
        {"/": "secret"},
        {"/": "id=7"},
    )


def test_credentials_in_the_url_authenticate_without_breaking_fetch(list_tools, site):
    site.route("/name", Reply("fetched"))
    url = site.add_page("tool(await (await fetch('/name')).text())")
    page = site.routes["/"]
    site.route(
        "/", lambda request: page if request.headers["Authorization"] == BASIC else CHALLENGE
    )
    assert list_tools(url.replace("://", "://ada:pass%3Aword@"), "--header", "X-Key: 1") == [
        "fetched"
    ]
    assert get_header_by_path(site, "X-Key") == {"/": "1", "/name": "1"}


@pytest.mark.parametrize(
    "headers",
    [{"Bearer secret": ""}, {"X-Key": "secret\r\nX: 1"}, {"Host": "secret"}, {"cookie": "secret"}],
)
def test_invalid_header_is_rejected_without_its_value(attach, site, headers):
    with pytest.raises(UsageError) as error:
        send_headers(attach().page, site.get_url(), headers)
    assert "secret" not in str(error.value)


SERVICE_WORKER = """oninstall = () => skipWaiting();
onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => event.respondWith(fetch(event.request));"""
USE_WORKERS = """async (foreignUrl) => {
  navigator.serviceWorker.register("/service.js");
  await new Promise((resolve) => { navigator.serviceWorker.oncontrollerchange = resolve; });
  await fetch("/through-worker");
  await fetch(foreignUrl, {mode: "no-cors"});
  await fetch("/redirect", {mode: "no-cors"});
  await new Promise((resolve) => { new SharedWorker("/shared.js").port.onmessage = resolve; });
}"""


def test_headers_reach_the_workers_of_the_pages_context_only(attach, site, other_site):
    site.add_script("/service.js", SERVICE_WORKER)
    site.add_script(
        "/shared.js", "onconnect = (e) => fetch('/api').then(() => e.ports[0].postMessage(0))"
    )
    site.route("/redirect", create_redirect(other_site.get_url("/redirected")))
    paths = "/", "/service.js", "/through-worker", "/redirect", "/shared.js", "/api"
    url, page, page_without_headers = site.add_page(), attach().page, attach().page
    send_headers(page, url, {"X-Key": "secret"})
    for current_page, expected in (page, "secret"), (page_without_headers, None):
        site.requests.clear()
        current_page.goto(url)
        current_page.evaluate(USE_WORKERS, other_site.get_url("/foreign"))
        assert get_header_by_path(site, "X-Key") == dict.fromkeys(paths, expected)
        assert get_header_by_path(other_site, "X-Key") == {"/foreign": None, "/redirected": None}
