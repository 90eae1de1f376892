# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

"""Documentation that the Prismer modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  url:
    description:
      - The Mode B server, as the target sees it. Only C(http://127.0.0.1) with an explicit port passes.
      - No secret is sent, no proxy is used and no redirect is followed.
    type: str
    default: http://127.0.0.1:8765
"""
