"""Apps built on real frameworks and SDKs. None of them declares that its tools are stable."""

from .app import App, RouteChange
from .framework_apps import FRAMEWORK_APPS, StaticApp
from .production_apps import PRODUCTION_APPS

__all__ = ["FRAMEWORK_APPS", "PRODUCTION_APPS", "App", "RouteChange", "StaticApp"]
