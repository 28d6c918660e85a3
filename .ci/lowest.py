"""Prints each dependency pinned to the lowest version that pyproject.toml allows."""

import tomllib

with open("pyproject.toml", "rb") as file:
    for requirement in tomllib.load(file)["project"]["dependencies"]:
        print(requirement.replace(">=", "=="))
