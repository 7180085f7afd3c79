from pathlib import Path

import pytest

_DIST = Path(__file__).with_name("npm") / "dist"


@pytest.fixture
def library_page(site):
    """`library_page(name, script)` returns the URL of a page that runs a bundle, then `script`."""

    def library_page(name, script=""):
        bundle = _DIST / f"{name}.js"
        if not bundle.is_file():
            pytest.fail(
                f"{bundle.name} is not built: run `npm ci && npm run build` in {_DIST.parent}",
                pytrace=False,
            )
        source = site.add_script(f"/{bundle.name}", bundle.read_bytes())
        return site.add_page(script, html=f'<div id="root"></div><script src="{source}"></script>')

    return library_page
