"""Reading `LEGACY_CA_FILE`."""

import ssl

import pytest
import trustme

from legacy_crawler.model.errors import UserError
from legacy_crawler.net.certificates import TrustStore


@pytest.mark.parametrize("encode", [str.encode, ssl.PEM_cert_to_DER_cert])
def test_ca_file_in_pem_or_der_format_is_added_to_system_certificates(
    tmp_path, monkeypatch, encode
):
    system_pem, custom_pem = (trustme.CA().cert_pem.bytes().decode() for _ in range(2))
    (tmp_path / "system.pem").write_text(system_pem)
    (tmp_path / "custom").write_bytes(encode(custom_pem))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system.pem"))

    context = TrustStore.load(tmp_path / "custom").tls_context

    assert set(context.get_ca_certs(binary_form=True)) == {
        ssl.PEM_cert_to_DER_cert(pem) for pem in (system_pem, custom_pem)
    }


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [(None, "cannot be read"), (b"", "not a certificate"), (b"text", "not a certificate")],
)
def test_invalid_ca_file_raises_user_error(tmp_path, content, expected_message):
    if content is not None:
        (tmp_path / "ca.pem").write_bytes(content)

    with pytest.raises(UserError, match=f"LEGACY_CA_FILE .*{expected_message}"):
        TrustStore.load(tmp_path / "ca.pem")
