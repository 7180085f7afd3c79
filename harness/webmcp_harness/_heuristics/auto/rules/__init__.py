"""The rule tables. The first rule that applies decides. docs/readiness.md describes each."""

from . import exemptions, loads, messages, requests, timers

TASK_RULES = {
    "ignored-url": exemptions.check_ignored_url,
    "barred-frame": exemptions.check_barred_frame,
    "declared": exemptions.check_declaration,
    "inert-loop": exemptions.check_inert_loop,
    "no-effect": exemptions.check_no_effect,
    "long-timer": timers.check_long_timer,
    "paced-loop": timers.check_paced_loop,
    "duplex-channel": requests.check_duplex_channel,
    "long-poll": requests.check_long_poll,
    "request": requests.check_request,
    "expected-message": messages.check_expected_message,
    "served-listener": messages.check_served_listener,
    "message": messages.check_message,
    "timer": timers.check_timer,
    "other-task": timers.check_other_task,
}
LOAD_RULES = {
    "ignored-url": loads.check_ignored_url,
    "declared": loads.check_declaration,
    "repeated-load": loads.check_repeated_load,
    "barred-frame": loads.check_barred_frame,
    "scheduled-navigation": loads.check_scheduled_navigation,
    "hidden-frame": loads.check_hidden_frame,
    "request": loads.check_request,
}
RULE_NAMES = tuple(dict.fromkeys([*TASK_RULES, *LOAD_RULES]))
