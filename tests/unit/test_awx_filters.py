"""The filters of deploy/awx/configure.yml."""

import pytest
import yaml
from ansible.errors import AnsibleFilterError

from deploy.awx.filter_plugins.retention import outlasts
from deploy.awx.filter_plugins.set_by_hand import keep_what_was_set_by_hand
from deploy.awx.filter_plugins.without_contexts import without_contexts

NO_RECORD = object()


def merged(field, wanted, now, recorded):
    record = {} if recorded is NO_RECORD else {"template": {"t": {field: recorded}}}
    found = {"template": [{"name": "t", field: now}]}
    result = keep_what_was_set_by_hand({"template": {"t": {field: wanted}}}, record, found, {"t": now})
    return result["template"]["t"].get(field, "left alone"), bool(result["overruled"])


@pytest.mark.parametrize(
    ("field", "wanted", "now", "recorded", "expected"),
    [
        ("forks", 20, 5, 5, (20, False)),
        ("forks", 20, 7, 5, (7, True)),
        ("forks", 7, 7, 5, (7, False)),
        ("enabled", True, False, True, (False, True)),
        ("enabled", True, False, False, (True, False)),
        ("notification_templates_error", ["b"], ["a", "mine"], ["a"], (["b", "mine"], False)),
        ("notification_templates_error", ["a"], [], ["a"], ([], True)),
        ("variables", {"a": 1}, "# ours\r\na: 1\r\nb: 2\r\n", {"a": 1}, ("left alone", False)),
        ("variables", {"a": 2}, '{"a": 1, "b": 2, "gone": 3}', {"a": 1, "gone": 3}, ({"a": 2, "b": 2}, False)),
        ("variables", {"a": 2}, "a: 5", {"a": 1}, ("left alone", True)),
        ("variables", {"a": 1}, "", {"a": 1}, ("left alone", True)),
        # A field that the last run did not set.
        ("variables", {"a": 2, "b": 1}, "a: 1", NO_RECORD, ({"a": 1, "b": 1}, True)),
        ("notification_templates_error", ["pager"], ["mine"], NO_RECORD, (["pager", "mine"], False)),
        ("timeout", 3600, 0, NO_RECORD, (3600, False)),
    ],
)
def test_a_value_follows_the_settings_unless_it_was_changed_in_awx(field, wanted, now, recorded, expected):
    assert merged(field, wanted, now, recorded) == expected


KUBECONFIG = """
current-context: prod-eu
contexts:
- {name: lab, context: {cluster: lab, user: "0123"}}
- {name: prod-eu, context: &prod {cluster: prod, user: admin}}
- {name: reader, context: {<<: *prod, user: "0123"}}
clusters: [{name: lab}, {name: prod}]
users: [{name: admin, user: {token: secret}}, {name: "0123", user: {token: 1e3}}]
"""


@pytest.mark.parametrize(
    ("patterns", "contexts", "clusters"),
    [(["prod-*"], ["lab", "reader"], ["lab", "prod"]), (" prod-eu, reader ", ["lab"], ["lab"])],
)
def test_an_excluded_context_takes_along_what_only_it_needs(patterns, contexts, clusters):
    text = without_contexts(KUBECONFIG, patterns)
    left = {key: [entry["name"] for entry in entries] for key, entries in yaml.safe_load(text).items()}
    assert left == {"contexts": contexts, "clusters": clusters, "users": ["0123"]}
    assert "token: 1e3" in text


@pytest.mark.parametrize(
    ("text", "patterns", "message"),
    [(KUBECONFIG, ["*"], "leaves no context"), ("token: [secret", ["a"], "^The kubeconfig is not valid YAML.$")],
)
def test_exclusions_that_cannot_work_are_refused(text, patterns, message):
    with pytest.raises(AnsibleFilterError, match=message):
        without_contexts(text, patterns)


@pytest.mark.parametrize(
    ("retention", "timeout", "enough"),
    [
        ("1 day", 86_400, True),
        ("1d", 86_401, False),
        ("1 month", 29 * 86_400, False),
        ("", 0, True),
        ("forever", 0, True),
    ],
)
def test_a_retention_must_outlast_the_approval(retention, timeout, enough):
    assert outlasts(retention, timeout) is enough
