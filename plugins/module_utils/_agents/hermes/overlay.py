"""What an administrator or a package manager has decided for Hermes, over the head of the profile's own files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..._setup.yaml_document import YamlDocument
from ..._shared.disk import readable_part
from ..._shared.errors import Fault
from . import settings
from .env import EnvFile
from .layout import TOOLS_ONLY, HermesLayout
from .settings import ENABLED, NAME, PROVIDER, ConfigYaml


class Overlay(NamedTuple):
    folder: Path
    document: YamlDocument | None
    env: dict[str, str]
    manager: str | None  # what shows that a package manager owns the profile's files

    @classmethod
    def observe(cls, layout: HermesLayout) -> Overlay:
        folder = Path(os.environ.get("HERMES_MANAGED_DIR", "").strip() or "/etc/hermes")
        parsed = settings.parse(readable_part(folder / "config.yaml"))
        marker = layout.agent_dir / ".managed"
        manager = "HERMES_MANAGED" if os.environ.get("HERMES_MANAGED", "").strip() else None
        return cls(
            folder,
            parsed if isinstance(parsed, YamlDocument) else None,
            EnvFile.parse(readable_part(folder / ".env")).values,
            str(marker) if os.path.exists(marker) else manager,
        )

    def get(self, *path: str) -> Any:
        return self.document.get(path) if self.document else None

    def faults(self, profile: ConfigYaml, memory_mode: str) -> Iterator[Fault]:
        """Why Hermes would not load us, whatever we write."""
        path, ask = self.folder / "config.yaml", "Ask the administrator to"
        provider, enabled = self.get(*PROVIDER), self.get(*ENABLED)
        if memory_mode != TOOLS_ONLY:
            if provider not in (None, NAME):
                detail = f"The administrator's overlay {path} pins memory.provider to {provider or 'none'}."
                yield Fault(detail, f"{ask} set it to dkg, or use memory_mode tools-only.")
            return
        if isinstance(enabled, list) and NAME not in enabled:
            yield Fault(f"The administrator's overlay {path} pins plugins.enabled.", f"{ask} add dkg to it.")
        for source, disabled in ((path, self), (profile.file.path, profile)):
            names = disabled.get("plugins", "disabled")
            if isinstance(names, list) and NAME in names:
                yield Fault(f"plugins.disabled in {source} switches the plugin off.", "Take dkg out of that list.")

    def is_loaded(self, profile: ConfigYaml, memory_mode: str) -> bool:
        """Whether the value in force names us."""
        path = PROVIDER if memory_mode != TOOLS_ONLY else ENABLED
        value = profile.get(*path) if self.get(*path) is None else self.get(*path)
        return bool(value == NAME) if memory_mode != TOOLS_ONLY else isinstance(value, list) and NAME in value

    def managed_fault(self, memory_mode: str) -> Fault:
        setting = "Set memory.provider to dkg" if memory_mode != TOOLS_ONLY else "Add dkg to plugins.enabled"
        detail = f"This Hermes is managed by a package manager (see {self.manager}), so config.yaml is left alone."
        return Fault(detail, f"{setting} in the package's own configuration.")
