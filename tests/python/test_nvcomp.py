import subprocess
import sys

ASK = """
import ctypes
class Options(ctypes.Structure):
    _fields_ = [("words", ctypes.c_int32 * 16)]
bound = ctypes.c_size_t()
ask = ctypes.CDLL(None).nvcompBatchedZstdCompressGetMaxOutputChunkSize
print(ask(ctypes.c_size_t(1000), Options(), ctypes.byref(bound)), 1000 < bound.value < 1100)
"""


def run(*command):
    return subprocess.run([sys.executable, "-m", "cudec.nvcomp", *command], capture_output=True, text=True)


def test_a_program_and_its_children_find_the_calls():
    assert run(sys.executable, "-c", ASK).stdout == "0 True\n"
    assert run("sh", "-c", '"$0" -c "$1"; true', sys.executable, ASK).stdout == "0 True\n"


def test_the_program_has_its_own_flags_and_status():
    done = run("sh", "-c", 'echo "$@"; exit 9', "sh", "--help", "-h")
    assert (done.stdout, done.returncode) == ("--help -h\n", 9)


def test_a_missing_program_is_named():
    done = run("no-such-program")
    assert (done.stderr, done.returncode) == ("no-such-program: No such file or directory\n", 127)
