"""What `knockon run` tells the plugin, in the file that `KNOCKON_ENVIRONMENT` names."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any


def read_settings() -> dict[str, Any]:
    """Empty for a pytest that knockon has not started."""
    try:
        return dict(json.loads(Path(os.environ["KNOCKON_ENVIRONMENT"]).read_bytes()))
    except (KeyError, OSError):
        return {}
