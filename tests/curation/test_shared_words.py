import pytest

from evoskill.curation.display import percent
from evoskill.curation.requests import scope
from tests.cli.records import a_request


def test_only_all_is_a_hundred_percent_and_only_none_is_zero():
    shares = (0, 1 / 401, 0.005, 0.5, 0.994, 400 / 401, 1)
    assert [*map(percent, shares)] == ["0%", "<1%", "<1%", "50%", "99%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("subject", "said"),
    [
        ("delete on /firms", "“delete” on the page /firms of O, whatever its query"),
        ("log on on /#/{name}", "“log on” on every page like /#/{name} of O, whatever its query"),
        (
            'click "Go on /a" on /b/{#}, with a skill on trial',
            '“click "Go on /a"” on every page like /b/… of O, whatever its query, with a skill on trial',
        ),
        ("POST /rpc 0a1b2c3d order.pay", "the request POST /rpc (order.pay), from every page of O"),
        (
            "PUT /a/{#} 0a1b2c3d, which run 7 may already have made",
            "the request PUT /a/…, which run 7 may already have made, from every page of O",
        ),
        ("Pay it on /bills", "“Pay it on /bills” on every page of O"),
        ("pay for Pay on /bills", "“pay for Pay on /bills” on every page of O"),
    ],
)
def test_a_standing_approval_says_which_pages_it_covers(subject, said):
    request = a_request(subject=subject, summary="Pay it on /bills", origin="O", skill="pay")
    assert scope(request) == f"{said}, for any task, record and values"
