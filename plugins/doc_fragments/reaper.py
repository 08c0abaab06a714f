# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  min_age:
    description:
      - Nothing goes whose TTL started more recently than this, since Helm or a script may still be waiting for it.
    type: str
    default: 5 minutes
  include_owned:
    description: Also delete objects that have an owner, such as the Jobs of a CronJob.
    type: bool
    default: false
  delete_data:
    description: Also delete an object that owns claims or snapshots, and a Namespace that holds some.
    type: bool
    default: false
  include_hooks:
    description: Also delete Argo CD's hooks. It makes them anew for each sync, so deleting one does not run it again.
    type: bool
    default: false
    version_added: 1.1.0
  include_gitops:
    description:
      - Also delete objects that a deployment tool manages, such as Argo CD, Flux, Helm, Terraform or Crossplane.
      - The next sync, upgrade or apply re-creates such an object. For a Job or a workload, that B(runs it again).
    type: bool
    default: false
  gitops_markers:
    description: More label or annotation keys that mark an object as one that a deployment tool would re-create.
    type: list
    elements: str
  propagation_policy:
    description: Whether an object goes at once and what it owns after it, or only when what it owns has gone.
    type: str
    choices: [Background, Foreground]
    default: Background
  notice:
    description:
      - Delete nothing until its owner has been warned for this long. V(0) is no notice, and an empty value fails.
      - An object that will be due within that time gets the annotation C(fleetkeep/delete-after) and a Warning Event.
        It goes once it is due and the whole notice has passed. If it is no longer due, the mark is removed.
      - It needs C(patch) on the objects, and C(create) on C(events).
    type: str
    version_added: 1.1.0
  owner_keys:
    description: Annotations or labels that name an object's owner. Those of the object count before its Namespace's.
    type: list
    elements: str
    default: [fleetkeep/owner, notebooks.kubeflow.org/creator, owner]
    version_added: 1.1.0
  notice_webhook_url:
    description:
      - A Slack-compatible incoming webhook. It gets one message for each owner, before that owner's objects are marked.
      - If the message fails, they are not marked and the task fails. The URL is in no result, message or file.
    type: str
    version_added: 1.1.0
  as_of:
    description:
      - In check mode only, show what would go at this time.
      - An ISO 8601 time or date (UTC unless it names a zone), or a duration from now.
    type: str
notes:
  - Durations can be written as V(2 hours), V(1 day 12 hours), V(1.5 hours), V(1h30m), V(7d) or V(PT2H).
    V(forever) keeps an object. The time is the API server's, unless that is more than five minutes ahead of the
    controller's.
  - Whenever something is due, the task lists every kind to find what would go with it. If any of that must stay, so
    does the object. A change's C(takes_along) counts what goes with it, by kind, and the result's C(unseen_kinds) names
    the kinds that could not be looked at.
  - What a rule keeps for ever, in the variables of any reaper, no reaper deletes.
  - Each change names the C(rule) that its object matches, or null. The result's C(rules) gives, for each rule, how many
    objects it C(matched) and how many C(changes) are about those.
  - Each change names its object's C(owner), or null. With O(notice), the result's C(notices) lists the newly marked
    objects by owner, whatever O(result_limit) is. Those with no owner are under an empty name.
  - Nothing goes before the time in its C(fleetkeep/delete-after) annotation, with or without O(notice).
"""

    FINISHED = r"""
options:
  default_ttl:
    description: The TTL of what succeeded and has no annotation or rule. Unset or empty, there is none.
    type: str
  default_ttl_failed:
    description:
      - The TTL of what failed and has no C(fleetkeep/ttl-failed) annotation or rule. It may be set alone.
      - It takes nothing before the TTL that its annotation, or its Namespace's, gives for success, unless
        O(ttl_precedence=shortest).
    type: str
  rules:
    description:
      - Other lifetimes for some objects. The first rule that matches an object decides. An object's own annotation
        outranks its rule, unless that says V(forever), and the rule outranks its Namespace's annotation and the
        defaults.
      - A rule has a unique C(name). It chooses with any of C(namespaces), C(namespace_selector), C(label_selectors),
        C(names) and, except in M(fleetkeep.k8s.job_reaper), C(kinds). All that it has must hold.
      - It gives any of C(ttl), C(ttl_failed), C(keep_last), C(group_by_label), C(include_owned), C(delete_data) and
        C(notice), and takes the rest from the task.
        Without C(ttl_failed), what failed never goes before the rule's C(ttl).
      - An unknown or empty key fails before any request.
    type: list
    elements: dict
    version_added: 1.1.0
  ttl_precedence:
    description: Which TTL counts for an object that has an annotation and another (of a rule, a Namespace or the task).
    type: str
    choices:
      annotation: The annotation.
      shortest: Whichever ends first, unless the annotation is V(forever).
    default: annotation
  failed_ttl_from:
    description: When the TTL of failed work starts.
    type: str
    choices: [failure, creation]
    default: failure
  keep_last:
    description:
      - Keep this many of each family that succeeded most recently, and as many that failed.
      - A family shares a kind, a namespace, a rule, and the value of O(group_by_label) or else its owner and
        C(generateName). An object with none of these has no family, and the task warns if one goes.
      - An object with a TTL of its own, such as C(ttlSecondsAfterFinished), takes no place, since it will be removed.
    type: int
    default: 0
  group_by_label:
    description: The label whose value names an object's family for O(keep_last).
    type: str
"""
