"""What a passive scan makes of processes, sockets and containers."""

import os
import socket

from isolation import living_processes


def test_the_tests_see_a_machine_of_their_own():
    assert living_processes() <= {1, os.getppid(), os.getpid()}
    assert "lo" in dict(socket.if_nameindex()).values()
