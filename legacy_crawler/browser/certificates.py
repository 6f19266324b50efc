"""Makes a local Chromium on Linux trust the certificate authorities in `LEGACY_CA_FILE`."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from legacy_crawler.browser.driver import BrowserError

# Chromium prefers this location to the one in the XDG data directory.
NSS_DATABASE = ".pki/nssdb"


def create_nss_database(home: Path, certificates: Sequence[str]) -> None:
    """Copy the user's database to `home`, and add the PEM `certificates` as trusted roots."""
    database = home / NSS_DATABASE
    database.mkdir(parents=True)
    data_home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    for user_database in (Path.home() / NSS_DATABASE, data_home / "pki/nssdb"):
        if user_database.is_dir():
            for path in user_database.glob("*.db"):
                shutil.copyfile(path, database / path.name)
            break
    for index, certificate in enumerate(certificates):
        command = ["certutil", "-A", "-a", "-d", f"sql:{database}", "-t", "C,,"]
        try:
            subprocess.run(
                [*command, "-f", os.devnull, "-n", f"LEGACY_CA_FILE {index}"],
                input=certificate,
                text=True,
                capture_output=True,
                check=True,
            )
        except FileNotFoundError:
            raise BrowserError(
                "LEGACY_CA_FILE needs the program certutil. "
                "Install libnss3-tools (Debian, Ubuntu) or nss-tools (Fedora)."
            ) from None
        except subprocess.CalledProcessError as error:
            raise BrowserError(
                f"certutil cannot add LEGACY_CA_FILE to the browser: {error.stderr.strip()}"
            ) from None
