"""Certificate verification, missing intermediate certificates and HTTP/2."""

import asyncio
import ssl
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

from legacy_crawler.model.load_errors import LoadError, LoadErrorCode, ProxyError
from legacy_crawler.net.addresses import AddressRules
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.net.proxies import Proxy
from legacy_crawler.net.relay import Relay
from tests.support.proxies import HttpProxy
from tests.unit.net.servers import (
    TIMEOUT_SECONDS,
    RawServer,
    build_response,
    build_route,
    build_trust_store,
    create_server_context,
    open_client,
    send_request,
)


@dataclass
class KeyPair:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    def build_route(self, proxy=None):
        """Return a route that trusts this certificate."""
        return build_route(
            proxy, TrustStore((self.certificate.public_bytes(Encoding.PEM).decode(),))
        )

    def create_server_context(self, directory):
        """The server sends only this certificate."""
        path = directory / "server.pem"
        key_pem = self.key.private_bytes(
            Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        path.write_bytes(key_pem + self.certificate.public_bytes(Encoding.PEM))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        return context


def issue_certificate(name, issuer=None, issuer_url=None, address=None):
    """Without `address` it is a CA, and without `issuer` it is self-signed."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    builder = x509.CertificateBuilder(
        issuer.certificate.subject if issuer else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(days=1),
        now + timedelta(days=1),
    ).add_extension(x509.BasicConstraints(not address, None), critical=True)
    if address:
        names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
        builder = builder.add_extension(names, critical=False)
    if issuer_url:
        description = x509.AccessDescription(
            AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url)
        )
        builder = builder.add_extension(x509.AuthorityInformationAccess([description]), False)
    return KeyPair(builder.sign(issuer.key if issuer else key, hashes.SHA256()), key)


def serve_certificate(pair):
    return RawServer(build_response(body=pair.certificate.public_bytes(Encoding.DER)))


def serve_leaf(directory, issuer, issuer_url, address="127.0.0.1"):
    leaf = issue_certificate("leaf", issuer, issuer_url, address)
    return RawServer(build_response(), leaf.create_server_context(directory))


def assert_tls_error(server, route):
    with pytest.raises(LoadError, match="TLS handshake failed") as raised:
        send_request(server.url, route)
    assert raised.value.code == LoadErrorCode.TLS
    assert server.requests == []


@pytest.fixture
def https_server(certificate_authority):
    with RawServer(build_response(), create_server_context(certificate_authority)) as server:
        yield server


def test_untrusted_certificate_is_refused_unless_verification_is_disabled(https_server):
    assert_tls_error(https_server, build_route())
    assert send_request(https_server.url, verify_certificates=False).body == b"page"


def test_custom_ca_is_trusted_only_for_the_certified_host(certificate_authority, https_server):
    route = build_route(trust_store=build_trust_store(certificate_authority))

    assert send_request(https_server.url, route).body == b"page"
    context = create_server_context(certificate_authority, "other.test")
    with RawServer(build_response(), context) as server:
        assert_tls_error(server, route)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_system_ca_stays_trusted_beside_a_custom_ca(
    certificate_authority, https_server, tmp_path, monkeypatch, variable
):
    path = tmp_path / "0123abcd.0"
    certificate_authority.cert_pem.write_to_path(path)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing"))
    monkeypatch.setenv(variable, str(path if variable == "SSL_CERT_FILE" else tmp_path))

    route = build_route(trust_store=build_trust_store(trustme.CA()))

    assert send_request(https_server.url, route).body == b"page"


def test_https_proxy_is_verified_with_the_custom_ca(certificate_authority, https_server):
    route = build_route(Proxy(https_server.url))

    with pytest.raises(ProxyError, match="certificate verify failed"):
        send_request("http://site.test/", route)
    route = replace(route, trust_store=build_trust_store(certificate_authority))
    assert send_request("http://site.test/", route).body == b"page"


def test_missing_tls_close_notify_ends_only_a_body_without_length(https_server):
    body = b"page" * 500_000
    https_server.response = b"HTTP/1.0 200 OK\r\n\r\n" + body
    assert send_request(f"{https_server.url}a?", verify_certificates=False).body == body
    assert https_server.requests[0].startswith(b"GET /a? HTTP/1.1")

    https_server.response = build_response()[:-1]
    with pytest.raises(LoadError, match="download failed"):
        send_request(https_server.url, verify_certificates=False)


def test_http2_requests_share_one_connection_for_each_relay(https_server):
    https_server.tls_context.set_alpn_protocols(["h2"])

    async def send_requests():
        async with open_client(verify_certificates=False) as (client, relay):
            with closing(Relay(relay.route)) as other_relay:
                request = HttpRequest(https_server.url, {})
                return await asyncio.gather(
                    *(
                        client.send(request, each, TIMEOUT_SECONDS)
                        for each in [relay, other_relay] * 3
                    )
                )

    assert [response.body for response in asyncio.run(send_requests())] == [b"HTTP/2"] * 6
    assert len(set(https_server.requests)) == 2


@pytest.mark.parametrize(
    "serialize",
    [
        lambda certificate: certificate.public_bytes(Encoding.DER),
        lambda certificate: certificate.public_bytes(Encoding.PEM),
        lambda certificate: pkcs7.serialize_certificates([certificate], Encoding.DER),
    ],
    ids=["DER", "PEM", "PKCS7"],
)
def test_missing_intermediate_is_downloaded_once_through_the_proxy(tmp_path, serialize):
    root = issue_certificate("root")
    intermediate = issue_certificate("intermediate", root)

    async def send_requests(url, route):
        async with open_client(route) as (client, relay):
            request = HttpRequest(url, {}, "POST", b"form")
            return [(await client.send(request, relay, TIMEOUT_SECONDS)).body for _ in range(2)]

    with (
        RawServer(build_response(body=serialize(intermediate.certificate))) as issuer_server,
        serve_leaf(tmp_path, intermediate, issuer_server.url) as server,
        HttpProxy() as proxy,
    ):
        bodies = asyncio.run(send_requests(server.url, root.build_route(Proxy(proxy.build_url()))))

    assert bodies == [b"page"] * 2
    assert len(server.requests) == 2
    assert proxy.targets.count(f"127.0.0.1:{issuer_server.port}") == 1


def test_two_missing_intermediates_are_downloaded(tmp_path):
    root = issue_certificate("root")
    upper = issue_certificate("upper", root)
    with serve_certificate(upper) as upper_server:
        lower = issue_certificate("lower", upper, upper_server.url)
        with (
            serve_certificate(lower) as lower_server,
            serve_leaf(tmp_path, lower, lower_server.url) as server,
        ):
            assert send_request(server.url, root.build_route()).body == b"page"


@pytest.mark.parametrize("fault", ["self-signed", "untrusted root", "not a CA", "other host"])
def test_downloaded_issuer_does_not_make_an_invalid_chain_trusted(tmp_path, fault):
    root = issue_certificate("root")
    issuer = {
        "self-signed": issue_certificate("issuer"),
        "untrusted root": issue_certificate("issuer", issue_certificate("root")),
        "not a CA": issue_certificate("issuer", root, address="127.0.0.2"),
        "other host": issue_certificate("issuer", root),
    }[fault]
    address = "127.0.0.2" if fault == "other host" else "127.0.0.1"
    with (
        serve_certificate(issuer) as issuer_server,
        serve_leaf(tmp_path, issuer, issuer_server.url, address) as server,
    ):
        assert_tls_error(server, root.build_route())

    assert len(issuer_server.requests) == 1


def test_issuer_url_is_subject_to_the_address_rules(tmp_path):
    root = issue_certificate("root")
    intermediate = issue_certificate("intermediate", root)
    with (
        serve_certificate(intermediate) as issuer_server,
        serve_leaf(tmp_path, intermediate, issuer_server.url) as server,
        HttpProxy(hosts={"site.test": "127.0.0.1"}) as proxy,
    ):
        server.url = server.url.replace("127.0.0.1", "site.test")
        route = replace(root.build_route(Proxy(proxy.build_url())), rules=AddressRules())
        assert_tls_error(server, route)

    assert set(proxy.targets) == {f"site.test:{server.port}"}
    assert issuer_server.requests == []
