import time


def until(condition, seconds=90, what="it to come to pass"):
    """Wait for something that must come to pass. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what} after {seconds} s"
        time.sleep(0.02)
