"""Builds HTML as an element tree, so that text from a page is always escaped."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from ..._utils.files import AnyPath, write_file


def create_element(
    name: str, content: str | Iterable[Element] = "", /, **attributes: object
) -> Element:
    """Create an element with `content` as its text or children.

    `name` is a tag with optional classes, such as `div.one.two`. Underscores in the names of
    `attributes` become hyphens.
    """
    name, *classes = name.split(".")
    element = Element(
        name, {key.replace("_", "-"): str(value) for key, value in attributes.items()}
    )
    if classes:
        element.set("class", " ".join(classes))
    if isinstance(content, str):
        element.text = content
    else:
        element.extend(list(content))
    return element


def write_page(
    path: AnyPath, title: str, body: Iterable[Element], *, has_script: bool = True
) -> None:
    """Write a self-contained HTML document with `title` and `body` to `path`."""
    script = _read_resource("report.js")
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'"
    head = [
        create_element("meta", charset="utf-8"),
        create_element("meta", http_equiv="Content-Security-Policy", content=policy),
        create_element("title", title),
        create_element("style", _read_resource("style.css")),
    ]
    head += [create_element("script", script, type="module")] if has_script else []
    page = create_element(
        "html",
        [
            create_element("head", head),
            create_element("body", [create_element("h1", title), *body]),
        ],
        lang="en",
    )
    write_file(path, ["<!doctype html>\n", tostring(page, encoding="unicode", method="html")])


def _read_resource(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
