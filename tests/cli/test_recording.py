"""A live recording is saved however it ends."""

import json
import signal
import subprocess
import sys

import av
import numpy as np
import pytest
from scenes import keypoints_of, walker
from videos import encoded, serve

from fastpose.cli.stopping import Stop

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

#: The command, with a detector that always finds one person.
COMMAND = """
import numpy, signal, fastpose
from fastpose.cli import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
person, estimate = numpy.load("person.npy"), fastpose.estimate
own = {"front_end": lambda frame: person, "layout": "coco17"}
fastpose.estimate = lambda source, _, **given: estimate(source, **given | own)
main()
"""


@pytest.fixture
def recording(tmp_path):
    """Starts the command on a source that gives 90 frames and then stalls, and waits for the last of them."""
    np.save(tmp_path / "person.npy", keypoints_of(walker(0.1)[:1]) / 12)
    children = []

    def start(*outputs, piped=False):
        clip = encoded("nut", "mjpeg", [0] * 90)
        source = "-" if piped else serve(lambda client: (client.sendall(clip), client.recv(1)))
        command = [
            sys.executable,
            "-c",
            COMMAND,
            "predict",
            source,
            "-o-",
            *(f"-o{name}" for name in outputs),
        ]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        children.append(child := subprocess.Popen(command, cwd=tmp_path, **pipes))
        if piped:
            child.stdin.write(clip)
            child.stdin.flush()
        while json.loads(child.stdout.readline())["frame"] < 89:
            pass
        return child

    yield start
    for child in children:
        child.kill()
        child.communicate()


@pytest.mark.parametrize(
    ("name", "cause"), [("SIGINT", "Ctrl-C"), ("SIGTERM", "SIGTERM"), ("SIGHUP", "SIGHUP")]
)
def test_a_signal_saves_a_stalled_recording_even_if_it_is_repeated(tmp_path, recording, name, cause):
    child = recording("a.npz", "a.trc")
    for _ in range(3):
        child.send_signal(getattr(signal, name))
    said = child.communicate()[1].decode()
    assert child.returncode == 0 and f"stopped by {cause}" in said and "lost after" not in said, said
    assert np.load(tmp_path / "a.npz")["frame"][-1] == 89
    # On a busy machine so many frames are dropped that the person may get a second id, and file.
    written = {path.name for path in tmp_path.iterdir() if not path.match("a_person*.trc")}
    assert written == {"a.npz", "a.trc", "a_markers.xml", "person.npy"}


def test_a_killed_recording_can_be_recovered(tmp_path, recording, cli):
    child = recording("a.mp4", piped=True)
    child.kill()
    child.wait()
    assert "1 person" in cli("predict", "a.mp4.recovery", "-o", "a.npz").stdout
    assert np.load(tmp_path / "a.npz")["frame"].tolist()[:89] == list(range(89))
    [partial] = tmp_path.glob(".*.partial.mp4")
    with av.open(partial) as video:
        assert len(list(video.decode())) >= 30


def test_a_signal_between_frames_ends_them_and_interrupts_nothing():
    taken = []
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        with Stop() as stop:
            for item in stop.until_signalled(iter(range(100))):
                if item == 2:
                    signal.raise_signal(signal.SIGINT)
                taken.append(item)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    assert taken == [0, 1, 2]
