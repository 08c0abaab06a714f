"""A real sshd on loopback, so that a module can run at the far end of a connection."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager

from tools.lab import binaries
from tools.lab.api import wait_until
from tools.lab.controlplane import free_port


@contextmanager
def ssh_server(folder):
    """Yields the variables of a host that is this machine, reached through SSH."""
    programs, port = binaries.from_conda_forge("openssh", "openssh"), free_port()
    for key in ("host", "user"):
        subprocess.run([programs / "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    settings = [f"ListenAddress 127.0.0.1:{port}", f"HostKey {folder}/host", f"AuthorizedKeysFile {folder}/user.pub"]
    settings += ["StrictModes no", "PidFile none", "PasswordAuthentication no", "Subsystem sftp internal-sftp"]
    (folder / "sshd_config").write_text("\n".join(settings))
    # sshd needs accounts and a folder. It gets the test's own, in a private view of the machine.
    accounts = [
        f"tester:*:{os.geteuid()}:{os.getegid()}::{folder}:/bin/sh",
        "sshd:*:65533:65534::/var/empty:/bin/false",
    ]
    (folder / "passwd").write_text("\n".join(accounts))
    private = ["--tmpfs", "/var", "--dir", "/var/empty", "--ro-bind", folder / "passwd", "/etc/passwd"]
    bwrap = binaries.from_conda_forge("bubblewrap", "bubblewrap") / "bwrap"
    command = [
        bwrap,
        "--dev-bind",
        "/",
        "/",
        "--unshare-pid",
        "--die-with-parent",
        *private,
    ]
    with subprocess.Popen(
        [*command, programs / "sshd", "-D", "-E", folder / "log", "-f", folder / "sshd_config"]
    ) as server:
        try:
            wait_until(lambda: _listens(port), "sshd", 20)
            yield {
                "ansible_host": "127.0.0.1",
                "ansible_port": port,
                "ansible_user": "tester",
                "ansible_ssh_executable": programs / "ssh",
                "ansible_ssh_transfer_method": "piped",
                "ansible_ssh_private_key_file": folder / "user",
                "ansible_ssh_common_args": f"-F none -o StrictHostKeyChecking=no -o UserKnownHostsFile={folder}/known",
                "ansible_control_path_dir": folder,
                "ansible_python_interpreter": sys.executable,
                "ansible_remote_tmp": folder / "tmp",
            }
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
