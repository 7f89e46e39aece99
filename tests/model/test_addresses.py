"""Which parts of an address are credentials."""

import pytest

from evoskill.model.addresses import masked, told_apart
from evoskill.workflows.censor import Censor


@pytest.mark.parametrize(
    "text",
    [
        "http://ann:[p@ss]@host/", "postgres://app:[hunter2]@db/x", "https://[ghp4Xk29fLq07ZtRw1]@host",
        "/a?access_token=[abcdefghij]&page=2", "/a?key=[AIzaSyD4x9Qk2LmP0]", "/a?sig=[Zm9v%2BYmFy%3D]",
        "/a?auth=[12345678]", "/back?code=[4/0AX4XfWh7k2]&state=1", "/a#code=[9f8e7d6c5b4a]",
        "/a?pwd=[x1]", "/a?x=1&amp;subscription-key=[9f8e7d6c5b4a]", "/a;jsessionid=[A1B2C3D4E5]",
        "/in?next=[%2Fa%3Ftoken%3Dabcdefghij]", "/in?next=/a?token=[abcdefghij]",
        "It failed at https://host/a?sig=[9f8e7d6c5b4a]. Try again.",
    ],
)  # fmt: skip
def test_a_credential_is_masked(text):
    before, _, rest = text.partition("[")
    secret, _, after = rest.partition("]")
    assert masked(before + secret + after) == masked(f"{before}⟦token⟧{after}")
    assert masked(before + secret + after) == f"{before}⟦token⟧{after}"


@pytest.mark.parametrize(
    "text",
    [
        "/a?code=A12", "/a?key=PROJ-4", "/a?code=INV-2024-000123", "/a?key=mail.smtpHost",
        "/a?code=SUMMER2024", "/a?auth=ldap", "/a?author=Annabelle9x", "/a?code=4006381333931",
        "https://ann@host/", "http://host:8080/@ann", "/a?token={token}", "/a?q=9f8e7d6c5b4a",
    ],
)  # fmt: skip
def test_the_name_of_a_record_stays(text):
    assert masked(text) == text


def test_a_key_that_is_said_outside_of_an_address_names_a_record():
    url = "/a?key=9f8e7d6c5b4a"
    assert masked(url, "Close the case 9f8e7d6c5b4a") == url != masked(url, f"Open {url}")


def test_addresses_that_are_stored_alike_are_still_told_apart():
    one, other, censor = "/a?key=9f8e7d6c5b4a", "/a?key=1a2b3c4d5e6f", Censor({})
    assert censor.storable({"rows": [one]}) == {"rows": [censor.text(other)]}
    assert censor.digest(one) != censor.digest(other) and told_apart(one) != told_apart(other)
