"""The trusted certificate authorities: the system's, and those in `LEGACY_CA_FILE`."""

import re
import ssl
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

from legacy_crawler.model.errors import UserError

PEM_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
# OpenSSL finds the certificates of a directory by the hash of their subject.
HASHED_FILE_PATTERN = "????????.[0-9]"


@dataclass(frozen=True)
class TrustStore:
    """Certificates are in PEM format, one in each string."""

    custom_certificates: tuple[str, ...] = ()

    @classmethod
    def load(cls, ca_file: str | PathLike[str] | None) -> Self:
        """`ca_file` is the value of `LEGACY_CA_FILE`, in PEM or DER format. Raises `UserError`."""
        if not ca_file:
            return cls()
        try:
            content = Path(ca_file).expanduser().read_bytes()
            certificates = _split_pem(content) or [ssl.DER_cert_to_PEM_cert(content)]
            ssl.create_default_context(cadata="\n".join(certificates))
        except ssl.SSLError:
            raise UserError(
                f"LEGACY_CA_FILE ({ca_file}) is not a certificate file in PEM or DER format"
            ) from None
        except OSError as error:
            raise UserError(
                f"LEGACY_CA_FILE ({ca_file}) cannot be read: {error.strerror}"
            ) from None
        return cls(tuple(certificates))

    @cached_property
    def tls_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        # Browsers accept company CAs that lack extensions which RFC 5280 requires.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        for certificate in self.custom_certificates:
            context.load_verify_locations(cadata=certificate)
        return context

    @cached_property
    def bundle_path(self) -> str | None:
        """The system's file of certificates, if it has one."""
        return ssl.get_default_verify_paths().cafile

    @cached_property
    def bundled_certificates(self) -> list[str]:
        return _read_pem_file(Path(self.bundle_path)) if self.bundle_path else []

    @cached_property
    def unbundled_certificates(self) -> list[str]:
        """The custom certificates, and those that only the system's directory has."""
        certificates = set(self.custom_certificates)
        if directory := ssl.get_default_verify_paths().capath:
            for path in Path(directory).glob(HASHED_FILE_PATTERN):
                certificates.update(_read_pem_file(path))
        return sorted(certificates.difference(self.bundled_certificates))


def _read_pem_file(path: Path) -> list[str]:
    with suppress(OSError):
        return _split_pem(path.read_bytes())
    return []


def _split_pem(content: bytes) -> list[str]:
    return PEM_CERTIFICATE.findall(content.decode("ascii", errors="ignore"))
