"""An HTTP server whose routes each test defines."""

import threading

from webmcp_fixtures.server import NOT_FOUND, Reply, Server

# `tool("a")` registers a tool that returns its name, and returns a function that unregisters it.
PRELUDE = """<!doctype html><meta charset="utf-8"><script>
function tool(name, execute = () => name, overrides = {}, options = {}) {
  const controller = new AbortController();
  document.modelContext.registerTool(
    {name, description: `Does ${name}`, execute, ...overrides},
    {signal: controller.signal, ...options});
  return () => controller.abort();
}
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
</script>"""


class Gate:
    """A route that blocks `reply` until the test calls `open`. `reached` is set on a request."""

    def __init__(self, reply):
        self.reply = reply
        self.reached = threading.Event()
        self._open = threading.Event()

    def open(self):
        self._open.set()

    def __call__(self, request):
        self.reached.set()
        self._open.wait()
        return self.reply


class Site(Server):
    def __init__(self):
        super().__init__(self._handle_request)
        self.routes = {}
        self.requests = []

    def route(self, path, reply):
        """Serve `reply`, a `Reply` or a function of the request, at `path`. Return the URL."""
        self.routes[path] = reply
        return self.get_url(path)

    def add_page(self, script="", html="", path="/", **reply):
        """Serve the prelude, `html` and the module `script` at `path`. Return the URL."""
        body = f'{PRELUDE}{html}<script type="module">{script}</script>'
        return self.route(path, Reply(body, **reply))

    def add_script(self, path, source):
        return self.route(path, Reply(source, "text/javascript"))

    def add_gate(self, path, body="", content_type="text/javascript"):
        gate = Gate(Reply(body, content_type))
        self.route(path, gate)
        return gate

    def __exit__(self, *error):
        for route in self.routes.values():
            if isinstance(route, Gate):
                route.open()
        super().__exit__(*error)

    def _handle_request(self, request):
        """Dispatch `request`. The query `?delay=MS` delays any route."""
        self.requests.append(request)
        request.closing.wait(float(request.query.get("delay", 0)) / 1000)
        route = self.routes.get(request.path, NOT_FOUND)
        return route(request) if callable(route) else route


def get_tool_names(snapshot):
    return [tool.name for tool in snapshot.tools]


def get_diagnostic_codes(snapshot):
    return [diagnostic.code for diagnostic in snapshot.diagnostics]
