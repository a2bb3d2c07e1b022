# /// script
# requires-python = ">=3.11"
# dependencies = ["py-rattler==0.30.0"]
# ///
"""Put conda-forge's Python for Windows, and its ICU, in a folder. Rattler is the conda project's own client library.

uv run --script packaging/windows/fetch_python.py FOLDER
"""

import asyncio
import sys
from pathlib import Path

import rattler

_WINDOWS = "win-64"
# ICU stays apart, so that it cannot find its way into the bundle.
_ENVIRONMENTS = {"python": "python=3.11", "icu": "icu=78"}


async def fetch(folder: Path) -> None:
    for name, wanted in _ENVIRONMENTS.items():
        packages = await rattler.solve(["conda-forge"], [wanted], platforms=[_WINDOWS, "noarch"])
        await rattler.install(packages, folder / name, platform=rattler.Subdir(_WINDOWS), show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1])))
