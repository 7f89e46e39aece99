"""The browser reports a page's request and its service worker's in either order."""

from itertools import permutations
from unittest.mock import Mock

import pytest

from evoskill.surfaces.browser.network import Network

URL = "http://shop.test/api/add"
JSON = {"content-type": "application/json"}
EVENTS = [(seer, event) for seer in ("page", "worker") for event in ("request", "response")]
ORDERS = [
    order
    for order in permutations(EVENTS)
    if order[-1] == ("page", "response")
    and order.index(("worker", "request")) < order.index(("worker", "response"))
]


def exchange(seer):
    request = Mock(url=URL, method="POST", resource_type="fetch", headers=JSON)
    request.post_data_buffer, request.service_worker = b'{"name": "Acme"}', seer == "worker"
    request.is_navigation_request.return_value = False
    body = b"" if seer == "worker" else b'{"id": 7}'
    return {
        "request": request,
        "response": Mock(request=request, status=200, headers=JSON, body=body),
    }


@pytest.mark.parametrize("order", ORDERS, ids=lambda order: " ".join(seer for seer, _ in order))
def test_a_reply_that_a_worker_passes_on_is_read_in_any_order(order):
    tabs, watcher = Mock(), Mock()
    tabs.shares.return_value = False
    bodies = Mock(by_driver={}, of=lambda response: response.body)
    network = Network(tabs, watcher, bodies, wait=lambda busy, seconds: False)
    network.follow(Mock())
    handlers = dict(call.args for call in tabs.first.context.on.call_args_list)
    exchanges = {seer: exchange(seer) for seer in ("page", "worker")}
    for seer, event in order:
        handlers[event](exchanges[seer][event])
    reported = [call.args[0] for call in watcher.on_write.call_args_list]
    [answered] = [write for write in reported if write.outcome != "pending"]
    assert answered.reply.fields == {"id": "7"}
    assert {write.id for write in reported} == {answered.id}
