from playwright.sync_api import expect

from support.site import get_diagnostic_codes, get_tool_names


def test_the_shop_declares_its_load_and_swaps_its_tools_with_the_route(observer, server):
    snapshot = observer.goto(server.get_url("/shop/"))
    assert snapshot.verdict == "declared"
    assert get_tool_names(snapshot) == [
        "add_to_cart",
        "estimate_delivery",
        "open_cart",
        "search_products",
    ]
    result = observer.call("open_cart")
    assert result.removed == get_tool_names(snapshot)
    assert result.added == ["apply_coupon", "checkout", "continue_shopping", "remove_from_cart"]


def test_the_library_leads_from_page_to_page(observer, server):
    observer.goto(server.get_url("/library/"))
    result = observer.call("open_book", {"id": 1})
    assert (result.status, result.value[0]["name"]) == ("navigated", "Frankenstein")
    reserved = observer.call("reserve_book", {"name": "A Reader"}).submit()
    assert reserved.value[0]["underName"] == "A Reader"


def test_each_skill_arrives_whole(observer, server):
    assert get_tool_names(observer.goto(server.get_url("/skills/"))) == ["load_skill"]
    skills = [observer.call("load_skill", {"skill": name}) for name in ("maps", "charts", "data")]
    assert [len(skill.added) for skill in skills] == [8, 6, 6]


def test_the_consent_page_asks_reports_and_logs(observer, server):
    observer.goto(server.get_url("/consent/"))
    for answer, status in ("Deny", "vetoed"), ("Allow", "completed"):
        running = observer.start("delete_account")
        observer.page.get_by_role("button", name=answer).click()
        assert running.wait().status == status
    events = observer.call("export_report").events
    assert [event.progress for event in events if event.type == "toolprogress"] == [1, 2, 3, 4]
    expect(observer.page.locator("#audit-log")).to_contain_text("export_report")


def test_the_stuck_page_names_the_scope_that_it_never_ends(observer, server):
    snapshot = observer.goto(server.get_url("/stuck/"), hold_timeout=300)
    assert (get_tool_names(snapshot), snapshot.verdict) == (["track_parcel"], "timeout")
    assert get_diagnostic_codes(snapshot)[0] == "hold-expired"
    assert "/stuck/main.js:" in snapshot.diagnostics[0].message
