"""The published packages that knockon is measured on."""

from pathlib import Path

from bench import install


def django() -> Path:
    return install.wheel("django==5.2.7")


def homeassistant() -> Path:
    return install.wheel("homeassistant==2026.11.0")


def effect() -> Path:
    return install.npm_package("effect@4.1.5", "src", "package.json")


def rxjs() -> Path:
    return install.npm_package("rxjs@7.8.2", "src", "package.json")
