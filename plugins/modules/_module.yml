---
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION:
  module: _module
  short_description: Run an agent's module, chosen at run time
  version_added: 1.1.0
  author: The dkg.fleet maintainers (!UNKNOWN)
  description:
    - Private to the playbooks, and may change in any release.
  extends_documentation_fragment:
    - dkg.fleet._common.attributes
  attributes:
    check_mode:
      support: full
    diff_mode:
      support: full
    idempotent:
      support: full
  options:
    name: {description: The module's full name., type: str, required: true}
    arguments: {description: Its arguments., type: dict, required: true}
    listed_user: {description: The account to become. Unset means the one that the task runs as., type: str}

EXAMPLES: |
  - name: Examine Prime Agent's adapter
    dkg.fleet._module:
      name: dkg.fleet.prime_health
      arguments: {}

RETURN:
  status:
    description: The module's status. Its other results come back too.
    returned: success
    type: str
