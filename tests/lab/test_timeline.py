from webmcp_harness.lab import write_timeline


def test_timeline_shows_requests_holds_tools_and_calls(attach, server, tmp_path):
    observer = attach(record=True)
    observer.goto(server.get_url("/skills/"))
    observer.call("load_skill", {"skill": "maps"})
    write_timeline(observer.trace, tmp_path / "new" / "timeline.html")

    page = observer.page
    page.goto((tmp_path / "new" / "timeline.html").as_uri())
    assert page.locator(".calls .label").all_inner_texts() == ["load_skill"]
    assert "load_skill" in page.locator(".tools .label").all_inner_texts()
    assert "script /skills/skills/maps.js" in page.locator(".requests .label").all_inner_texts()
    assert "beginToolUpdate()" in page.locator(".holds").inner_text()
