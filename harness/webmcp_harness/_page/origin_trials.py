"""Explains the browser's verdict on a document's WebMCP origin-trial tokens."""

from datetime import UTC, datetime

from .frames import Params


def find_webmcp_trial(trials: list[Params]) -> Params | None:
    """The WebMCP entry of `Page.getOriginTrials`, if the document has a token for it."""
    return next((trial for trial in trials if trial["trialName"] == "WebMCP"), None)


def describe_rejected_token(token: Params) -> str:
    """Describe why the browser rejected `token`, an `OriginTrialTokenWithStatus`."""
    claims = token["parsedToken"]
    match token["status"]:
        case "Expired":
            return f"expired on {datetime.fromtimestamp(claims['expiryTime'], UTC):%Y-%m-%d}"
        case "WrongOrigin":
            return f"is for another origin, {claims['origin']}"
        case status:
            return f"was rejected as {status}"
