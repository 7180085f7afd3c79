import json

from support.processes import run_cli
from support.site import Site
from webmcp_fixtures.server import Reply


def create_links(*targets):
    return "".join(f'<a href="{target}">A link</a>' for target in targets)


def create_sitemap(root, item, *urls):
    entries = "".join(f"<{item}><loc> {url} </loc></{item}>" for url in urls)
    return Reply(f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>')


def get_paths(result, site):
    return [page["url"].removeprefix(site.get_url("")) for page in result.pages]


def test_crawl_follows_links_and_sitemaps_within_the_origin(run_check, site):
    with Site() as other_site:
        site.route("/robots.txt", Reply(f"Sitemap: {site.get_url('/index.xml')}"))
        sitemaps = site.get_url("/pages.xml"), other_site.get_url("/pages.xml")
        site.route("/index.xml", create_sitemap("sitemapindex", "sitemap", *sitemaps))
        site.route(
            "/pages.xml",
            create_sitemap("urlset", "url", site.get_url("/map"), other_site.get_url()),
        )
        site.add_page("tool('a')", create_links("/deep", "/"), "/shop")
        site.add_page("tool('b')", path="/deep")
        site.add_page(path="/map")
        site.route("/export", Reply("a", headers={"Content-Disposition": "attachment"}))
        links = (
            "/shop",
            "/shop#top",
            "/missing",
            "/export",
            "/terms.pdf",
            "mailto:a@b.test",
            other_site.get_url(),
        )
        result = run_check(site.add_page(html=create_links(*links)), "--crawl")
        assert other_site.requests == []
    assert get_paths(result, site) == ["/", "/shop", "/missing", "/export", "/map", "/deep"]
    assert (result.exit_code, result.codes) == (
        0,
        [[], [], ["broken-link"], ["not-checked"], [], []],
    )


def test_crawl_never_follows_a_link_that_logs_out(run_check, site):
    targets = "/logout", "/users/sign_out", "/?action=LogOff", "/auth/doLogout", "/log%20out"
    html = f"""{create_links(*targets, "/catalog-outdoor", "/bye")}
      <a href="/bye">Sign out</a><a href="/end" aria-label="Log out"></a>
      <a href="/session" data-method="delete">End</a>"""
    site.route("/sitemap.xml", create_sitemap("urlset", "url", site.get_url("/end")))
    site.add_page(path="/catalog-outdoor")
    result = run_check(site.add_page("tool('a')", html), "--crawl")
    assert get_paths(result, site) == ["/", "/catalog-outdoor"]


def test_credentials_reach_crawled_pages_and_no_other_origin(run_check, site):
    def require_password(request):
        if "Authorization" not in request.headers:
            return Reply(status=401, headers={"WWW-Authenticate": "Basic"})
        return Reply("<!doctype html>")

    with Site() as login_site:
        login_url = login_site.add_page(html=create_links("/help"))
        redirect = site.route("/account", Reply(status=302, headers={"Location": login_url}))
        url = site.add_page("tool('a')", create_links(site.route("/private", require_password)))
        urls = (listed.replace("://", "://ada:secret@") for listed in (url, redirect))
        result = run_check(*urls, "--crawl", "--header=X-Key: secret")
    assert (get_paths(result, site), result.codes[2]) == (["/", "/account", "/private"], [])
    assert not any("X-Key" in request.headers for request in login_site.requests)


def test_crawl_stops_at_max_pages_and_fails_if_no_page_has_tools(site):
    for index in range(5):
        site.add_page(path=f"/{index}")
    url = site.add_page(html=create_links(*range(5)))
    process = run_cli("check", url, "--crawl", "--max-pages=3")
    assert process.returncode == 1
    for text in "3 pages in", "3 more pages", "no-tools: No page has tools.":
        assert text in process.stdout


def test_change_that_pages_share_is_reported_once_with_its_breakage(site, tmp_path):
    def run_with_schema(schema, *options):
        script = f"tool('a', () => 1, {{inputSchema: {json.dumps(schema)}}})"
        site.add_page(script, path="/other")
        url = site.add_page(script, create_links("/other", site.add_page(path="/about")))
        return run_cli("check", url, "--crawl", "--baseline=tools.json", *options, cwd=tmp_path)

    assert run_with_schema({"properties": {"id": {}}}, "--update").returncode == 0
    process = run_with_schema({"properties": {"id": {}}, "required": ["id"]}, "--markdown=a.md")
    assert process.returncode == 1
    for text in process.stdout, (tmp_path / "a.md").read_text():
        assert text.count("! a breaks callers: the input id is now required") == 1


def test_baseline_page_that_nothing_links_to_is_reported(site, tmp_path):
    def run_crawl(*options):
        arguments = site.get_url(), "--crawl", "--baseline=tools.json", *options
        return run_cli("check", *arguments, cwd=tmp_path)

    site.add_page("tool('b')", path="/other")
    site.add_page("tool('a')", create_links("/other"))
    assert run_crawl("--update").returncode == 0
    assert "unlinked-page" not in run_crawl().stdout + run_crawl("--max-pages=1").stdout
    site.add_page("tool('a')")
    process = run_crawl("--strict")
    assert process.returncode == 1
    assert "unlinked-page: The crawl did not reach /other," in process.stdout
