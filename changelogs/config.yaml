---
title: fleetkeep.k8s
changes_file: changelog.yaml
changes_format: combined
changelog_filename_template: ../CHANGELOG.rst
changelog_filename_version_depth: 0
changelog_nice_yaml: true
keep_fragments: false
notesdir: fragments
prelude_section_name: release_summary
prelude_section_title: Release Summary
sections:
  - [breaking_changes, Breaking Changes]
  - [security_fixes, Security Fixes]
  - [major_changes, Major Changes]
  - [minor_changes, Minor Changes]
  - [deprecated_features, Deprecated Features]
  - [removed_features, Removed Features]
  - [bugfixes, Bugfixes]
  - [known_issues, Known Issues]
