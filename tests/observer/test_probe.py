"""The probe must not change the page: each script gives the same with and without it."""

import pytest

from support.site import get_tool_names
from webmcp_harness.sync_api import Observer

SCRIPTS = {
    "order of tasks": """
        const log = [], channel = new MessageChannel();
        channel.port1.onmessage = () => log.push('message');
        setTimeout(() => log.push('late'), 30);
        const add = (a, b) => { log.push(a + b); queueMicrotask(() => log.push('micro')) };
        setTimeout(add, 10, 1, 2);
        channel.port2.postMessage(0);
        Promise.resolve().then(() => log.push('promise'));
        await sleep(60); return log""",
    "handles": """
        const a = setTimeout(() => {}), b = setInterval(() => {}, 5), log = [];
        clearTimeout(b); clearInterval(String(a)); clearTimeout(); clearTimeout({});
        setTimeout('window.ran = 1'); setTimeout(function () { log.push(this === window) });
        await sleep(20); return [a, b, log, window.ran]""",
    "looks": """
        return [setTimeout, fetch, WebSocket, Worker, Response.prototype.json].map((fn) =>
          [fn.name, fn.length, /native code/.test(fn), Object.keys(fn)]).concat(
          Object.getOwnPropertyDescriptor(window, 'fetch').enumerable,
          new XMLHttpRequest().constructor === XMLHttpRequest, WebSocket.OPEN,
          new (class Mine extends MessageChannel {})().constructor.name)""",
    "errors": """
        const attempts = [() => requestAnimationFrame(), () => fetch('http://['), () => fetch(),
          () => new WebSocket('ftp://x'), () => setTimeout.call({}, () => {}), () => Worker(),
          () => new Response('{').json(), () => Response.prototype.text.call({}),
          () => scheduler.postTask(() => { throw new RangeError('x') }),
          () => fetch('/', {signal: AbortSignal.abort()})];
        return Promise.all(attempts.map(async (attempt) => {
          try { await attempt() } catch (error) { return `${error}` } }))""",
    "unhandled rejections": """
        const names = [];
        addEventListener('unhandledrejection', (e) => names.push(e.reason.name));
        fetch('http://['); fetch('http://[').catch(() => {}); new Response('{').json();
        crypto.subtle.digest('nonsense', new Uint8Array());
        new ReadableStream({start: (controller) =>
          controller.error(new RangeError())}).getReader().read();
        await sleep(300); return names.sort()""",
    "stacks": """
        await sleep(0);
        return [Error.stackTraceLimit, 'prepareStackTrace' in Error, typeof new Error().stack]""",
    "globals": "return Object.keys(window).filter((key) => /harness/i.test(key))",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_probe_does_not_change_page_behavior(launch, site, name):
    url = site.add_page(f"window.outcome = (async () => {{ {SCRIPTS[name]} }})()")
    with launch().new_context() as context:
        plain, observed = context.new_page(), context.new_page()
        plain.goto(url)
        expected = plain.evaluate("outcome")
        Observer.attach(observed).goto(url)
        assert observed.evaluate("outcome") == expected


@pytest.mark.parametrize("clock_first", [True, False])
def test_works_with_playwrights_fake_clock(launch, engine, site, clock_first):
    with launch(engine).new_context() as context:
        page = context.new_page()
        if clock_first:
            page.clock.install(time=0)
        observer = Observer.attach(page)
        if not clock_first:
            page.clock.install(time=0)
        url = site.add_page("await sleep(100); tool('a'); setTimeout(() => tool('b'), 3_600_000)")
        assert get_tool_names(observer.goto(url)) == ["a"]
        page.clock.pause_at(60)
        assert observer.call("a").value == "a"
        page.clock.run_for(3_600_000)
        assert get_tool_names(observer.snapshot()) == ["a", "b"]
