"""What can befall the cache or the compiler. Each run is a process, which starts with nothing."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cart_cli

PACK_WORDS = """
import numpy as np
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.sorting import pack_words
words = np.empty(2, np.int64)
Engine(compiled=True).run(pack_words, np.array([8, 4]), 2, words)
print(*words)
"""
FAILING = """
import numba.core.codegen, numba.core.compiler
def fail(*_, **__):
    raise {error}
numba.core.{function} = fail
"""
COMPILER, LOADER = "compiler.compile_extra", "codegen.JITCPUCodegen.unserialize_library"


def start(home, before="", cwd=None, **variables):
    return subprocess.Popen(
        [sys.executable, "-c", before + PACK_WORDS],
        env=os.environ | {"XDG_CACHE_HOME": str(home)} | variables,
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def notices_of(process):
    out, err = process.communicate()
    assert (process.returncode, out) == (0, "8 5\n"), err
    return err


def notices(home, before="", cwd=None, **variables):
    return notices_of(start(home, before, cwd, **variables))


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def age(folder, days):
    then = time.time() - days * 86_400
    for path in [*folder.rglob("*"), folder]:
        os.utime(path, (then, then))


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = tmp_path_factory.mktemp("filled")
    assert notices(home).count("Compiling") == 1
    return home


@pytest.fixture
def home(filled, tmp_path):
    """A cache that holds the kernel."""
    return shutil.copytree(filled, tmp_path / "home")


def zero_the_machine_code(content):
    at = max(content.find(b"\x7fELF"), 0) + 64
    return content[:at] + bytes(4096) + content[at + 4096 :]


@pytest.mark.parametrize("damage", [zero_the_machine_code, lambda content: content[:40]])
def test_a_damaged_kernel_is_compiled_again_and_kept(home, damage):
    file, content = max(contents(home).items(), key=lambda item: len(item[1]))
    file.write_bytes(damage(content))
    assert "Compiling" in notices(home)
    assert notices(home) == ""


def test_with_numba_switched_off_kernels_run_plain(home):
    before = contents(home)
    assert "NUMBA_DISABLE_JIT" in notices(home, NUMBA_DISABLE_JIT="1")
    assert contents(home) == before


@pytest.mark.parametrize(
    "fault",
    [
        FAILING.format(function=COMPILER, error="RuntimeError"),
        "import sys; sys.modules['llvmlite'] = None",
    ],
    ids=["compile", "import"],
)
def test_when_numba_fails_kernels_run_plain(tmp_path, fault):
    assert "plain Python" in notices(tmp_path, fault)


def test_the_compile_after_an_interrupted_one_is_announced(tmp_path):
    interrupted = start(tmp_path, FAILING.format(function=COMPILER, error="KeyboardInterrupt"))
    assert interrupted.communicate()[0] == ""
    assert "Compiling" in notices(tmp_path)


def test_lack_of_memory_leaves_the_cache_as_it_was(home):
    before = contents(home)
    faults = [FAILING.format(function=name, error="MemoryError") for name in (LOADER, COMPILER)]
    assert "plain Python" in notices(home, "".join(faults))
    assert contents(home) == before


def test_a_cache_that_cannot_be_written_is_named_and_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    assert str(tmp_path / "file") in notices(tmp_path / "file")


def test_processes_that_compile_at_once_leave_a_sound_cache(tmp_path):
    for process in [start(tmp_path), start(tmp_path)]:
        assert "plain Python" not in notices_of(process)
    assert notices(tmp_path) == ""


def test_code_for_another_processor_is_neither_loaded_nor_replaced(home):
    assert "Compiling" in notices(home, NUMBA_CPU_NAME="generic")
    assert notices(home) == ""


def test_a_change_at_any_depth_of_the_core_gets_a_cache_of_its_own(home, tmp_path):
    package = shutil.copytree(Path(cart_cli.__file__).parent, tmp_path / "other" / "cart_cli")
    source = package / "core" / "deep" / "deeper" / "source.py"
    source.parent.mkdir(parents=True)
    for text in ("A = 1", "A = 2"):
        source.write_text(text)
        assert "Compiling" in notices(home, cwd=package.parent)
    assert notices(home) == ""


def test_only_folders_that_cart_made_and_no_longer_uses_are_removed(home, tmp_path):
    (own,) = (home / "cart").iterdir()
    old, recent, shared, renamed = (
        shutil.copytree(own, own.with_name(name)) for name in ("a" * 16, "b" * 16, "c" * 16, "mine")
    )
    (shared / "notes.txt").touch()
    first_release = own.with_name("d" * 16)
    (first_release / "core_80").mkdir(parents=True)
    (first_release / "core_80" / "sorting.pack_words-50.py311.nbi").touch()
    link = own.with_name("e" * 16)
    link.symlink_to(shutil.copytree(old, tmp_path / "elsewhere"))
    age(tmp_path, days=40)
    age(recent, days=20)
    assert notices(home) == ""
    assert set(own.parent.iterdir()) == {own, recent, shared, renamed, link}
    assert contents(tmp_path / "elsewhere")
    # Its use shows, so that another version will spare it.
    assert max(file.stat().st_mtime for file in own.iterdir()) > time.time() - 86_400


def test_runs_that_are_each_too_small_to_compile_add_up(tmp_path):
    program = (
        "from cart_cli.core.fast.engine import WORTH_COMPILING, Engine\n"
        "print(Engine.for_work(0.4 * WORTH_COMPILING, 2).threads)"
    )

    def threads(home):
        """Only compiled code runs on several."""
        variables = os.environ | {"XDG_CACHE_HOME": str(home)}
        return int(subprocess.check_output([sys.executable, "-c", program], env=variables))

    assert [threads(tmp_path) for _ in range(3)] == [1, 1, 2]
    (tmp_path / "file").touch()
    assert [threads(tmp_path / "file") for _ in range(3)] == [1, 1, 1]
