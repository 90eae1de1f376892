"""Repositories, worktrees and clones, made by the real git."""

import subprocess

from tests.support.homes import Home, write
from tests.support.packages import commit_all


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, env=Home(folder).environ(), check=True, capture_output=True)


def repository(folder, remote=None):
    write(folder / "api" / "main.py", "")
    commit_all(folder)
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def worktree(of, folder):
    git(of, "worktree", "add", "--detach", folder)
    return folder
