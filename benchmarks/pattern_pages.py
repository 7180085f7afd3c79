"""Pages for the patterns that some rules of `auto` exist for, and that no generated page has."""

from webmcp_fixtures.server import NOT_FOUND, Reply, Request

IGNORED_URL = "*/ignored"
SCRIPTS = {
    "ignored-request": "await fetch('/ignored')",
    "declaration": "document.modelContext.toolsAreStable(); await fetch('/open')",
    "polling-transport": """let isOpen = true, count = 0;
      await fetch('/channel', {method: 'POST'});
      while (isOpen) isOpen = (await fetch(`/channel?count=${++count}`)).ok""",
    "jsonp-poll": """setInterval(() => document.head.append(Object.assign(
      document.createElement('script'), {src: `/script?time=${Date.now()}`})), 200)""",
    "distant-refresh": """document.head.append(Object.assign(
      document.createElement('meta'), {httpEquiv: 'refresh', content: '600'}))""",
    "missing-service-worker": "await navigator.serviceWorker.ready",
    "late-registration": """setTimeout(() => document.modelContext.registerTool(
      {name: 'late', description: 'Late', execute() {}}), 4000)""",
}
_PAGE = """<!doctype html><script type="module">
document.modelContext.registerTool({{name: 'first', description: 'First', execute() {{}}}});
{script}</script>"""
_ANSWERED_POLL_COUNT = 3
_SCRIPT_LATENCY_SECONDS = 0.3


def serve_pattern_page(request: Request) -> Reply:
    if script := SCRIPTS.get(request.path.strip("/")):
        return Reply(_PAGE.format(script=script))
    if request.path == "/script":
        request.closing.wait(_SCRIPT_LATENCY_SECONDS)
        return Reply("", "text/javascript")
    if request.path == "/channel" and int(request.query.get("count", 0)) <= _ANSWERED_POLL_COUNT:
        return Reply("{}", "application/json")
    if request.path in ("/channel", "/ignored", "/open"):
        request.closing.wait()
    return NOT_FOUND
