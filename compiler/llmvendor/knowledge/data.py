"""The folder of shipped vendors."""

import os

import llmvendor.vendors

FOLDER = os.path.dirname(llmvendor.vendors.__file__)


def read_data(name: str) -> bytes:
    with open(os.path.join(FOLDER, name), "rb") as file:
        return file.read()


def names_ending(suffix: str) -> list[str]:
    return sorted(name.removesuffix(suffix) for name in os.listdir(FOLDER) if name.endswith(suffix))
