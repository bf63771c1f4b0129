"""Files that would take gigabytes, given to a command that may have only one."""

import gzip
import os
import subprocess
import sys
import zipfile

import pytest

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")

MB = 1 << 20
CAPPED = (
    "import resource, runpy; resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)); "
    "runpy.run_module('wordtree', run_name='__main__')"
)


def capped(*arguments, stdin=None):
    # Each thread reserves memory, so their number must not depend on the machine.
    return subprocess.run(
        [sys.executable, "-c", CAPPED, *map(str, arguments)],
        stdin=stdin,
        capture_output=True,
        text=True,
        timeout=100,
        env=os.environ | {"POLARS_MAX_THREADS": "2"},
    )


def bomb(start, unit):
    """Four gigabytes in gzip."""
    return gzip.compress(start) + gzip.compress(unit * (16 * MB // len(unit))) * 256


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.csv.gz", lambda: bomb(b"text\n", b"tea\n"), "500 times"),
        ("line.txt.gz", lambda: bomb(b"tea", b"a"), "500 times"),
        ("twice.json.gz", lambda: gzip.compress(bomb(b'["', b"a")), "500 times"),
        ("rows.csv.zst", lambda: zstd.compress(b"text\n" + b"tea\n" * (4 * MB)) * 256, "500 times"),
        ("deep.json", lambda: b"[" * (20 * MB), "100 deep"),
        ("deep.jsonl", lambda: b'{"data":' * MB + b"1" + b"}" * MB, "100 deep"),
        ("wide.csv", lambda: b"text" + b"," * (20 * MB) + b"\ntea\n", "5,000 columns"),
        ("post.csv", lambda: b"text\n" + b"tea " * (10 * MB), "1,000,000 characters"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content())
    done = capped("posts", tmp_path / name)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr[-500:]


def test_a_line_without_end_is_refused():
    endless = [sys.executable, "-c", "import os\nwhile True: os.write(1, b'tea ' * 65536)"]
    with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as writer:
        done = capped("posts", "-", stdin=writer.stdout)
        writer.kill()
    assert (done.returncode, "64 MB" in done.stderr) == (2, True), done.stderr[-500:]


def test_media_larger_than_the_cap_is_passed_over(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("posts.csv", "text\nmore tea\n")
        with archive.open("media/film.mp4", "w") as film:
            for _ in range(1100):
                film.write(bytes(MB))
    done = capped("posts", tmp_path / "export.zip")
    assert (done.returncode, "more tea" in done.stdout) == (0, True), done.stderr[-500:]
