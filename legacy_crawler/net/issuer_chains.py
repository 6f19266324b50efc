"""Completes the certificate chain of a server that omits intermediate certificates.

A certificate names its issuer's URL in the extension Authority Information Access (RFC 5280).
That download is not authenticated, so it is used only in a verified chain to a trusted root.
"""

import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509 import verification
from cryptography.x509.oid import AuthorityInformationAccessOID

from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.net.certificates import TrustStore

MAX_ISSUER_DOWNLOADS = 5
PARSE_ERRORS = (
    ValueError,
    UnsupportedAlgorithm,
    x509.DuplicateExtension,
    x509.InvalidVersion,
    x509.UnsupportedGeneralNameType,
)


async def build_issuer_chain(
    host: str,
    server_certificates: list[str],
    trust_store: TrustStore,
    download_url: Callable[[str], Awaitable[bytes]],
) -> str | None:
    """Return the server's intermediate certificates and root as PEM, or None if it is untrusted."""
    certificates = [
        certificate
        for pem in server_certificates
        for certificate in _parse_certificates(pem.encode())
    ]
    if not certificates:
        return None
    requested_urls: set[str] = set()
    while not (chain := _find_verified_chain(host, certificates, trust_store)):
        urls = (url for certificate in certificates for url in _get_issuer_urls(certificate))
        url = next((url for url in urls if url not in requested_urls), None)
        if url is None or len(requested_urls) == MAX_ISSUER_DOWNLOADS:
            return None
        requested_urls.add(url)
        with suppress(LoadError):
            certificates += _parse_certificates(await download_url(url))
    return b"".join(issuer.public_bytes(Encoding.PEM) for issuer in chain[1:]).decode()


def _find_verified_chain(
    host: str, certificates: list[x509.Certificate], trust_store: TrustStore
) -> list[x509.Certificate] | None:
    leaf, *intermediates = certificates
    # The default policies require extensions that browsers do not. OpenSSL checks the chain again.
    permissive_policy = verification.ExtensionPolicy.permit_all()
    criticality = verification.Criticality.AGNOSTIC
    builder = verification.PolicyBuilder().extension_policies(
        ca_policy=permissive_policy.require_present(x509.BasicConstraints, criticality, None),
        ee_policy=permissive_policy.require_present(x509.SubjectAlternativeName, criticality, None),
    )
    with suppress(verification.VerificationError, *PARSE_ERRORS):
        verifier = builder.store(_load_roots(trust_store)).build_server_verifier(_parse_host(host))
        return verifier.verify(leaf, intermediates)
    return None


@cache
def _load_roots(trust_store: TrustStore) -> verification.Store:
    pems = [*trust_store.bundled_certificates, *trust_store.unbundled_certificates]
    return verification.Store([root for pem in pems for root in _parse_certificates(pem.encode())])


def _parse_host(host: str) -> x509.IPAddress | x509.DNSName:
    try:
        return x509.IPAddress(ip_address(host.strip("[]")))
    except ValueError:
        return x509.DNSName(host.rstrip("."))


def _parse_certificates(content: bytes) -> list[x509.Certificate]:
    """Issuers publish DER, PEM or PKCS #7. Return an empty list for anything else."""
    parsers: list[Callable[[bytes], list[x509.Certificate]]] = [
        x509.load_pem_x509_certificates,
        lambda der: [x509.load_der_x509_certificate(der)],
        pkcs7.load_der_pkcs7_certificates,
    ]
    for parse in parsers:
        # Some roots in use cause a warning about their serial number.
        with suppress(*PARSE_ERRORS), warnings.catch_warnings(action="ignore"):
            return parse(content)
    return []


def _get_issuer_urls(certificate: x509.Certificate) -> list[str]:
    """Only http:// URLs, since HTTPS would need another chain."""
    try:
        extension = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except (x509.ExtensionNotFound, *PARSE_ERRORS):
        return []
    return [
        description.access_location.value
        for description in extension.value
        if description.access_method == AuthorityInformationAccessOID.CA_ISSUERS
        and isinstance(description.access_location, x509.UniformResourceIdentifier)
        and description.access_location.value.startswith("http://")
    ]
