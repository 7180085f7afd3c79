"""Page patterns from production apps: each has one tool at once, and must end with two."""

import io
import wave

import pytest

from support.site import get_tool_names
from webmcp_fixtures.generated import websocket
from webmcp_fixtures.server import Reply
from webmcp_harness import UsageError
from webmcp_harness.sync_api import Observer

IMAGE = Reply('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', "image/svg+xml")
PADDING = f"/*{' ' * 40_000}*/"


@pytest.fixture
def observer(attach):
    return attach()


@pytest.fixture(autouse=True)
def routes(site):
    site.route("/api", Reply("{}", "application/json"))
    site.route("/image", IMAGE)


def stream_chunks(request, chunks, gap_seconds):
    for index, chunk in enumerate(chunks):
        if index:
            request.closing.wait(gap_seconds)
        yield chunk.encode()


def keep_open(request, chunks):
    yield from chunks
    request.closing.wait()


def assert_complete(snapshot, expected=("a", "b")):
    assert (get_tool_names(snapshot), snapshot.verdict) == (list(expected), "inferred")


def assert_not_awaited(observer, url, expected=("a",)):
    """The limits are so long that the wait ends in time only if it applies none of them."""
    limits = "poll_timeout_ms", "max_loop_ms", "extended_wait_ms", "request_timeout_ms"
    heuristic = "auto" + "".join(f":{name}=60000" for name in limits)
    assert_complete(observer.goto(url, heuristic=heuristic, timeout=15_000), expected)


def test_a_slow_request_is_awaited(observer, site):
    script = "const remove = tool('sign_in'); await fetch('/api?delay=3500'); remove(); tool('b')"
    assert_complete(observer.goto(site.add_page(script)), ["b"])


def test_a_slow_script_from_another_origin_is_awaited(observer, site):
    source = site.add_script("/late.js", "tool('b')").replace("127.0.0.1", "localhost")
    html = f"<script async src='{source}?delay=3500'></script>"
    assert_complete(observer.goto(site.add_page("tool('a')", html)))


def test_a_streamed_route_is_awaited_to_its_last_chunk(observer, site):
    site.route("/route", lambda request: Reply(stream_chunks(request, ["1" * 2000, "2"], 3.2)))
    script = """tool('a', () => { (async () => {
        const reader = (await fetch('/route')).body.getReader();
        while (!(await reader.read()).done);
        tool('b') })() })"""
    observer.goto(site.add_page(script))
    assert observer.call("a").added == ["b"]


def test_a_paging_loop_is_awaited_to_its_last_page(observer, site):
    script = """tool('a');
      for (let page = 1; page <= 20; page++) await (await fetch(`/api?delay=200&p=${page}`)).json();
      tool('b')"""
    assert_complete(observer.goto(site.add_page(script)))


@pytest.mark.parametrize(
    "endpoint",
    [
        "new WebSocket('/socket')",
        "new EventSource('/events')",
        "new Worker('/worker.js')",
    ],
)
def test_a_second_message_is_awaited_after_a_handler_that_only_draws(observer, site, endpoint):
    def send_messages(request, template):
        chunks = [template.format(text) for text in ("started", "ready")]
        return keep_open(request, stream_chunks(request, chunks, 0.3))

    site.route(
        "/socket",
        lambda request: websocket.accept_connection(request, send_messages(request, "{}")),
    )
    site.route(
        "/events",
        lambda request: Reply(send_messages(request, "data: {}\n\n"), "text/event-stream"),
    )
    site.add_script("/worker.js", "postMessage('started'); setTimeout(postMessage, 300, 'ready')")
    script = f"""tool('a'); const draw = () => document.body.append('.');
      {endpoint}.onmessage = (e) => e.data === 'ready' ? tool('b') : requestAnimationFrame(draw)"""
    assert_complete(observer.goto(site.add_page(script, "<body>")))


def test_an_unrelated_tool_does_not_end_the_wait_for_a_second_message(observer, site):
    site.add_script("/worker.js", "postMessage('started'); setTimeout(postMessage, 3500, 'ready')")
    script = """new Worker('/worker.js').onmessage = (e) => e.data === 'ready' && tool('b');
      await sleep(600); tool('a')"""
    assert_complete(observer.goto(site.add_page(script)))


@pytest.mark.parametrize("behavior", ["instant", "smooth"])
@pytest.mark.parametrize(
    "listener",
    [
        "new IntersectionObserver(([entry]) => entry.isIntersecting && tool('b')).observe(target)",
        "addEventListener('scrollend', () => tool('b'))",
        "target.append(Object.assign(new Image(9, 9),"
        " {loading: 'lazy', src: '/image?delay=200', onload: () => tool('b')}))",
    ],
)
def test_a_snapshot_after_scrolling_includes_its_effects(observer, site, listener, behavior):
    if behavior == "smooth" and "lazy" in listener:
        listener += "; addEventListener('scroll', () => {})"
    html = "<div style='height: 9000px'></div><p id='target'>End</p>"
    assert_complete(observer.goto(site.add_page(f"tool('a'); {listener}", html)), ["a"])
    observer.page.evaluate(f"void target.scrollIntoView({{behavior: '{behavior}'}})")
    assert_complete(observer.snapshot())


@pytest.mark.parametrize(
    "work",
    [
        "await fetch('/api?delay=300', {keepalive: true})",
        "await fetch('/api?delay=300').catch(() => {})",
        "const early = fetch('/api?delay=400'); await sleep(50); await early",
        "await new Promise((done) => { new Audio('/audio?delay=300').onloadedmetadata = done })",
        "await new Promise((onerror) => "
        " Object.assign(new Image(), {onerror, src: '/x?delay=300'}))",
        "await new Promise((done) => { AbortSignal.timeout(300).onabort = done })",
        "await new Promise((done) => { window.done = done; setInterval('done()', 300) })",
        "document.body.style.animation = 'fade 50ms 300ms';"
        " await new Promise((done) => document.body.addEventListener('animationstart', done))",
        "document.fonts.add(new FontFace('late', 'url(/x?delay=300)'));"
        " document.body.style.fontFamily = 'late';"
        " await new Promise((done) => document.fonts.addEventListener('loadingdone', done))",
        "const queue = []; const drain = () => queue.splice(0).forEach((job) => job());"
        " setInterval(drain, 300); await sleep(400); await new Promise((done) => queue.push(done))",
    ],
)
def test_indirect_work_is_awaited(observer, site, work):
    audio = io.BytesIO()
    with wave.open(audio, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(800))
    site.route("/audio", Reply(audio.getvalue(), "audio/wav"))
    html = "<style>@keyframes fade { to { opacity: 0 } }</style><body>Text"
    assert_complete(observer.goto(site.add_page(f"tool('a'); {work}; tool('b')", html)))


@pytest.mark.parametrize("flags", [(), ("--site-per-process",)])
@pytest.mark.parametrize("latency", [0, 1200])
def test_a_hidden_cross_site_frame_that_the_page_listens_to_is_awaited(
    attach, site, flags, latency
):
    site.add_page("await sleep(150); parent.postMessage('in', '*')", path="/sign-in")
    frame_url = site.get_url("/sign-in", host="localhost")
    html = f"<iframe hidden src='{frame_url}?delay={latency}'></iframe>"
    url = site.add_page("tool('a'); onmessage = ({data}) => data === 'in' && tool('b')", html)
    assert_complete(attach("polyfill", *flags).goto(url))


def test_the_first_request_of_a_poll_is_awaited(observer, site):
    script = """let done; const apply = () => { done ??= tool('b') };
      while (true) { apply(await (await fetch('/api?delay=2500')).json()); await sleep(500) }"""
    assert_complete(observer.goto(site.add_page(script)), ["b"])


@pytest.mark.parametrize(
    "statement", [r"/^https:\/\//.test(location)", "/'/.test(location)", "`${`'`}//`"]
)
def test_a_conditional_poll_is_awaited_whatever_its_literals(observer, site, statement):
    script = f"""tool('a'); let count = 0;
      (function poll() {{ {statement};
        if (++count > 8) return tool('b'); setTimeout(poll, 50) }})()"""
    assert_complete(observer.goto(site.add_page(script)))


def test_a_poll_whose_condition_is_in_another_function_is_awaited(observer, site):
    script = """tool('a'); let count = 0;
      const id = setInterval(() => getToolsWhenReady(), 50);
      function getToolsWhenReady() { if (++count > 8) { clearInterval(id); tool('b') } }"""
    assert_complete(observer.goto(site.add_page(script)))


@pytest.mark.parametrize("fast_forward", [0, 10_000])
def test_a_tool_whose_description_keeps_changing_does_not_block(observer, site, fast_forward):
    script = """let seconds = 900, remove;
      const render = () => {
        remove?.(); remove = tool('a', undefined, {description: `${seconds--}`}) };
      render(); setInterval(render, 1000)"""
    assert_complete(observer.goto(site.add_page(script), fast_forward=fast_forward), ["a"])


@pytest.mark.parametrize(
    "noise",
    [
        "new WebSocket('/socket')",
        "new WebSocket('/socket').onmessage = (event) => console.log(event.data)",
        "const context = document.createElement('canvas').getContext('2d'); let x = 0;"
        " (function draw() { if (++x > 99) x = 0; context.reset();"
        " requestAnimationFrame(draw) })()",
        "fetch('/never').catch(() => {})",
        "document.open(); addEventListener('load', () => {}); document.close()",
        "document.body.append(Object.assign(document.createElement('iframe'),"
        " {src: `//localhost:${location.port}/advert`}))",
    ],
)
def test_noise_is_not_awaited(observer, site, noise):
    site.add_gate("/never")
    site.route(
        "/socket", lambda request: websocket.accept_connection(request, keep_open(request, []))
    )
    site.add_page("await fetch('/never')", path="/advert")
    assert_not_awaited(observer, site.add_page(f"tool('a'); await sleep(50); {noise}", "<body>"))


def test_a_clock_on_a_page_with_no_tools_is_not_awaited(observer, site):
    script = "setInterval(() => { document.body.textContent = new Date().toISOString() }, 1000)"
    assert_not_awaited(observer, site.add_page(script, "<body>"), [])


@pytest.mark.parametrize(
    "work", ["await fetch('/never?token=1')", "await import('/never?token=1')"]
)
def test_work_that_never_ends_is_a_timeout_that_names_the_remedy(observer, site, work):
    site.add_gate("/never")
    url = site.add_page(f"tool('a'); {work}")
    snapshot = observer.goto(url, heuristic="auto:request_timeout_ms=300")
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "timeout")
    assert f"--ignore-url '{site.get_url('/never')}'" in snapshot.blockers[0]
    assert_complete(observer.goto(url, ignore_urls=[site.get_url("/never")]), ["a"])
    assert_complete(observer.goto(url, ignore_urls=["*/never"]), ["a"])


@pytest.mark.parametrize("options", [{"ignore_urls": [1]}, {"fast_forward": -1}])
def test_an_invalid_option_is_refused(observer, options):
    with pytest.raises(UsageError, match=next(iter(options))):
        observer.snapshot(**options)


def test_only_the_applications_long_timer_is_listed_as_pending(observer, site):
    site.add_script(
        "/vendor.js", f"(() => {{ setTimeout(() => window.flush(), 4000) }})(); {PADDING}"
    )
    script = "tool('a'); setTimeout(() => tool('b'), 8000); await fetch('/api?delay=400')"
    url = site.add_page(script, "<script src='/vendor.js'></script>")
    snapshot = observer.goto(url)
    assert [line.partition(" from")[0] for line in snapshot.pending] == ["timer of 8,000 ms"]
    assert len(snapshot.ignored) == 2


def test_a_timer_that_the_application_starts_through_a_library_is_awaited(observer, site):
    library = """const third = (...args) => setTimeout(...args),
      second = (...args) => third(...args);
      window.delay = (...args) => second(...args);"""
    site.add_script("/vendor.js", library + PADDING)
    url = site.add_page(
        "tool('a'); delay(() => tool('b'), 900)", "<script src='/vendor.js'></script>"
    )
    assert_complete(observer.goto(url))


def test_a_slow_page_of_a_librarys_paging_loop_is_awaited(observer, site):
    library = """window.loadAll = async () => { for (let page = 0; page < 6; page++)
      await (await fetch(`/api?delay=${page === 4 ? 900 : 0}&page=${page}`)).json() };"""
    site.add_script("/vendor.js", library + PADDING)
    url = site.add_page(
        "tool('a'); loadAll().then(() => tool('b'))", "<script src='/vendor.js'></script>"
    )
    assert_complete(observer.goto(url))


def test_a_timer_with_no_effect_is_not_awaited_again_in_the_same_context(observer, site):
    url = site.add_page("tool('a'); setTimeout(() => { window.hasRun = true }, 1500)")
    assert observer.goto(url).ignored == []
    second = Observer.attach(observer.page.context.new_page())
    for again in observer, second:
        (line,) = again.goto(url).ignored
        assert "[no-effect]" in line


def test_a_listener_is_awaited_though_the_task_that_added_it_registered_a_tool(observer, site):
    site.add_script("/worker.js", "setTimeout(postMessage, 1000, 'ready')")
    url = site.add_page("""await sleep(50); tool('a');
      new Worker('/worker.js').onmessage = () => tool('b')""")
    assert_complete(observer.goto(url))


def test_a_slow_reply_of_a_service_worker_is_awaited(observer, site):
    site.add_script(
        "/service.js", "onmessage = (e) => setTimeout(() => e.source.postMessage(1), 2500)"
    )
    url = site.add_page("""tool('a');
      navigator.serviceWorker.addEventListener('message', () => tool('b'));
      await navigator.serviceWorker.register('/service.js');
      (await navigator.serviceWorker.ready).active.postMessage(0)""")
    assert_complete(observer.goto(url))


def test_a_slow_reply_on_a_transferred_port_is_awaited(observer, site):
    site.add_script(
        "/worker.js", "onmessage = (e) => setTimeout(() => e.ports[0].postMessage(1), 2500)"
    )
    url = site.add_page("""tool('a');
      const {port1, port2} = new MessageChannel();
      port1.onmessage = () => tool('b');
      new Worker('/worker.js').postMessage(0, [port2])""")
    assert_complete(observer.goto(url))


def test_a_listener_with_no_effect_is_awaited_while_a_tool_is_missing(observer, site):
    """The data comes in a response on the first load, and in a message on the second."""
    responses, messages = iter(["true", "false"]), iter(["idle", "ready"])

    def send_message(request):
        request.closing.wait(0.2)
        yield next(messages).encode()
        request.closing.wait()

    site.route("/state", lambda _: Reply(next(responses), "application/json"))
    site.route(
        "/socket", lambda request: websocket.accept_connection(request, send_message(request))
    )
    url = site.add_page("""tool('a');
      const socket = new WebSocket(`ws://${location.host}/socket`);
      socket.onmessage = (e) => e.data === 'ready' && tool('b');
      if (await (await fetch('/state')).json()) tool('b')""")
    assert_complete(observer.goto(url))
    assert_complete(observer.goto(url))


@pytest.mark.parametrize(
    "script",
    [
        "const {user} = await (await fetch('/session?delay=200')).json(); if (user) tool('b')",
        "setTimeout(() => { window.isReady = true }, 400);"
        " const check = () => { if (window.isReady) window.b ??= tool('b') };"
        " setInterval(check, 50)",
    ],
)
def test_a_second_load_awaits_what_can_change_its_tools(observer, site, script):
    site.route("/session", Reply('{"user": null}'))
    url = site.add_page(f"tool('a'); {script}")
    observer.goto(url)
    site.route("/session", Reply('{"user": 1}'))
    assert_complete(observer.goto(url))


def test_a_timer_that_a_call_starts_is_awaited_every_time(observer, site):
    observer.goto(site.add_page("tool('a', ({n}) => { setTimeout(() => n && tool('b'), 200) })"))
    assert [observer.call("a", {"n": n}).added for n in (0, 1)] == [[], ["b"]]


@pytest.mark.parametrize("has_service_worker", [False, True])
def test_import_is_awaited_while_a_route_is_set(observer, site, has_service_worker):
    site.add_script("/late.js", "tool('late')")
    site.add_script("/service.js", "onfetch = (event) => event.respondWith(fetch(event.request))")
    url = site.add_page("tool('early'); await sleep(50); import('/late.js?delay=300')")
    if has_service_worker:
        observer.goto(url)
        observer.page.evaluate("""async () => {
          await navigator.serviceWorker.register('/service.js');
          await navigator.serviceWorker.ready;
        }""")
    observer.page.route("**/unrelated", lambda route: route.abort())
    for _ in range(5):
        snapshot = observer.goto(url)
        assert (get_tool_names(snapshot), snapshot.verdict) == (["early", "late"], "inferred")
