"""Two Ray nodes on loopback. It prints their address, and ends when its input closes.

A line on its input kills the second node.
"""

import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# Ray starts this server even with the dashboard and the statistics off. It then asks the clouds'
# metadata addresses where it is, and reports to Ray's makers that statistics are off.
assert hasattr(Node, "start_api_server")
Node.start_api_server = lambda *_, **__: None

NODE = {
    "node_ip_address": "127.0.0.1",
    "num_cpus": 1,
    "resources": {"TPU": 0},  # a node with one would ask Google's metadata server about it
    "object_store_memory": 80 * 2**20,
    "include_log_monitor": False,
}

cluster = Cluster()
try:
    cluster.add_node(**NODE, include_dashboard=False, no_monitor=True)
    second = cluster.add_node(**NODE)
    print(cluster.address, cluster.head_node.node_id[:8], flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
finally:
    cluster.shutdown()
