#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _gate
short_description: Judge one batch of a rollout
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Private to the C(dkg.fleet.rollout) playbook. Runs on the controller, and may change in any release.
extends_documentation_fragment:
  - dkg.fleet._common.attributes
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
  idempotent:
    support: full
options:
  max_fail_percentage:
    description: The share of the batch's online hosts that may fail.
    type: float
    required: true
  require:
    description: The statuses that pass. Without it, those that the setup aimed at.
    type: list
    elements: str
"""

EXAMPLES = ""
