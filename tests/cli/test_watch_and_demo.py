import json
import signal
import subprocess

from support.processes import COMMAND, run_cli


def test_watch_prints_holds_tools_and_calls_until_ctrl_c(site):
    gate = site.add_gate("/gate")
    url = site.add_page("""const context = document.modelContext, scope = context.beginToolUpdate();
      tool('a'); scope.end(); context.toolsAreStable();
      await fetch('/gate'); context.executeTool((await context.getTools())[0])""")
    with subprocess.Popen([*COMMAND, "watch", url], stdout=subprocess.PIPE, text=True) as process:
        output = ""
        for line in process.stdout:
            output += line
            if "declared stable by the page" in line:
                gate.open()
            elif "toolcomplete a" in line:
                process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert all(
        text in output for text in ("hold beginToolUpdate()", "+ a", "release", "toolexecuting")
    )


def test_watch_prints_one_json_line_per_event(site):
    command = [*COMMAND, "watch", site.add_page("tool('a')"), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        types = []
        for line in process.stdout:
            types.append(json.loads(line)["type"])
            if types[-1] == "snapshot":
                process.send_signal(signal.SIGINT)
    assert types == ["document-opened", "tool-added", "snapshot"]


def test_watch_stops_after_its_duration(site):
    assert run_cli("watch", site.add_page(), "--for", 100).returncode == 0


def test_demo_visits_every_site_and_lists_what_load_misses():
    result = run_cli("demo")
    assert (result.returncode, result.stderr) == (0, "")
    for text in "would have missed", "open_book navigated", "vetoed", "hold-expired":
        assert text in result.stdout
