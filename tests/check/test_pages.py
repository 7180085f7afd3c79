import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness import UsageError
from webmcp_harness._cli.page_list import list_pages, select_shard


def test_url_file_accepts_bom_crlf_comments_and_duplicates(tmp_path):
    file = tmp_path / "urls.txt"
    lines = "# shop", "/a", "", "  b#/cart   # the cart", "/a", "localhost:9/c\t", "/naïve"
    file.write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")
    pages = list_pages(["https://other.test/"], file, "localhost:3000/shop/")
    assert [(page.url, page.listed_at) for page in pages] == [
        ("https://other.test/", "URL 1"),
        ("http://localhost:3000/a", f"{file}:2"),
        ("http://localhost:3000/shop/b#/cart", f"{file}:4"),
        ("http://localhost:9/c", f"{file}:6"),
        ("http://localhost:3000/naïve", f"{file}:7"),
    ]


@pytest.mark.parametrize(
    "line", ["/a?key=secret", "ftp://ada:secret@host/", "http://bad host/\\?key=secret"]
)
def test_invalid_line_is_reported_without_its_secrets(tmp_path, line):
    (tmp_path / "urls.txt").write_text(f"localhost:3000\n{line}\n")
    with pytest.raises(UsageError, match=r"urls\.txt:2: ") as error:
        list_pages([], tmp_path / "urls.txt", None)
    assert "key=secret" not in str(error.value)
    assert ":secret" not in str(error.value)


@given(st.integers(1, 40), st.integers(1, 12))
def test_shards_partition_the_pages_evenly(page_count, shard_count):
    pages = list_pages([f"/{index}" for index in range(page_count)], None, "localhost:3000")
    shards = [select_shard(pages, f"{index + 1}/{shard_count}") for index in range(shard_count)]
    assert sorted((page for shard in shards for page in shard), key=pages.index) == pages
    assert max(map(len, shards)) - min(map(len, shards)) <= 1
