"""Hands its arguments, environment and descriptors to the server, and ends as the fork does."""

# The public `signal` and `socket` would double the time that this takes to start.
import _signal as signal
import _socket as socket
import marshal
import os
import sys

program, *arguments = sys.argv[1:]
module = arguments[arguments.index("-m") + 1 :] if "-m" in arguments else [""]
if module[0].partition(".")[0] != "assistant":
    os.execv(sys.executable, [sys.executable, *arguments])


def is_open(descriptor):
    try:
        return os.get_inheritable(descriptor)
    except OSError:
        return False


descriptors = [*filter(is_open, map(int, os.listdir("/dev/fd")))]  # noqa: PTH208
line = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
line.connect(f"{program}.socket")
for number in (signal.SIGTERM, signal.SIGINT):
    signal.signal(number, lambda number, _: line.send(bytes([number])))
rights = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
line.sendmsg(
    [marshal.dumps((module, dict(os.environ), os.getcwd(), descriptors))],  # noqa: PTH109
    [(socket.SOL_SOCKET, socket.SCM_RIGHTS, rights)],
)
for descriptor in descriptors:
    os.close(descriptor)
status = int(line.recv(16) or 1)
if status < 0:
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)
os._exit(status)
