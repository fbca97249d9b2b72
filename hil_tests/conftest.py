import contextlib
import threading

import pytest

from softcrawl_sim._pty import PtyServer


@pytest.fixture
def serve(new_lab):
    """An emulated Uno on a pseudo-terminal, in real time. `lab.path` is its port."""

    def serve(**options):
        lab = new_lab("emu", **options)
        server, stop = PtyServer(lab.port), threading.Event()
        thread = threading.Thread(target=server.serve, args=(stop,))
        thread.start()

        def unplug():
            stop.set()
            thread.join()

        cleanup.callback(unplug)
        lab.path, lab.unplug = server.path, unplug
        return lab

    with contextlib.ExitStack() as cleanup:
        yield serve
