"""The example job array on a Slurm of this one host, against single runs. It needs root and slurm-wlm."""

import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

from support.assay import BINARY, ROOT, SAMPLES
from support.cultural import context, foods
from support.shards import TOLERANCE, assert_same_outcome
from support.subject import tiny_model

ONLY_WHEN_NAMED = True
SHARDS = 3
HOST = socket.gethostname().split(".")[0]

# With the two NoInAddrAny, the daemons listen only on the address of the host's name.
CONFIG = """\
ClusterName=assay
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs={shards}
PartitionName=all Nodes={host} Default=YES State=UP
"""


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)


def output(assay, *command):
    command = list(map(str, command))
    return subprocess.run(command, cwd=assay.folder, env=assay.env, stdout=subprocess.PIPE, text=True).stdout


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@contextmanager
def daemon(assay, *command):
    with (assay.folder / f"{command[0]}.log").open("w+") as log:
        process = subprocess.Popen(command, env=assay.env, stdout=log, stderr=log)
        try:
            yield process
        except AssertionError:
            log.seek(0)
            print(log.read()[-2000:], file=sys.stderr)
            raise
        finally:
            process.terminate()
            process.wait()


def start_cluster(assay, stack):
    folder = assay.folder
    folder.chmod(0o755)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "slurm.conf").write_text(
        CONFIG.format(host=HOST, ports=free_ports(), folder=folder, shards=SHARDS)
    )
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    assay.env |= {"SLURM_CONF": str(folder / "slurm.conf"), "ASSAY": str(BINARY)}
    files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    stack.enter_context(daemon(assay, "munged", "--foreground", f"--socket={folder}/munge.socket", *files))
    wait_until((folder / "munge.socket").exists, "munged")
    daemons = [stack.enter_context(daemon(assay, name, "-D")) for name in ("slurmctld", "slurmd")]
    wait_until(lambda: output(assay, "sinfo", "--noheader", "--format=%t").strip() == "idle", "an idle node")
    listeners = output(assay, "ss", "--listening", "--tcp", "--numeric", "--processes").splitlines()
    addresses = [line.split()[3] for line in listeners if any(f"pid={d.pid}," in line for d in daemons)]
    assert addresses and all(address.startswith("127.") for address in addresses), addresses
    print(f"{output(assay, 'sinfo', '--version').strip()}, listening on {' and '.join(addresses)}")


def submit(assay, tasks, verb, *rest):
    """Runs those tasks of the array, and returns what merging all packs so far says."""
    folder = f"packs-{rest[0]}"
    script = ROOT / "docs/examples/shards.sbatch"
    job = output(
        assay, "sbatch", "--parsable", f"--array={tasks}", script, SHARDS, folder, verb, "s.assay", *rest
    )
    assert job.strip().isdigit(), job
    wait_until(lambda: not output(assay, "squeue", "--noheader"), "the job array")
    return assay.run("merge", "s.assay", *(assay.folder / folder).glob("*.assay")).stdout


def run(assay):
    if os.geteuid() != 0 or not all(map(shutil.which, ("slurmd", "slurmctld", "munged", "ss"))):
        sys.exit("This needs root, and the packages slurm-wlm and iproute2.")
    if not ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback:
        sys.exit(f"Slurm would listen on the address of {HOST}, which is not a loopback address.")
    assay.study([*foods(), *(context(f"夕食は[MASK]です{'。' * n}") for n in range(7))])
    assay.run("import", "s.assay", SAMPLES / "outputs.jsonl", SAMPLES / "questions.jsonl")
    assay.run("corpus", "s.assay", "add", SAMPLES / "corpus")
    shutil.copy(assay.folder / "s.assay", assay.folder / "single.assay")
    model = tiny_model(assay.folder, "xlm-roberta-worded-masked").name
    with ExitStack() as stack:
        start_cluster(assay, stack)
        for verb, *rest in ("score", "lexical"), ("score", "graded"), ("probe", "cbs", "--model", model):
            said = submit(assay, "1,3", verb, *rest)
            assert "missing or unfinished: 2\n" in said, said
            said = submit(assay, "2", verb, *rest)
            assert f"is complete: {SHARDS} shards merged" in said, said
            print(
                f"{verb} {rest[0]}: shard 2 was said to be missing, then {said.splitlines()[-1]}", flush=True
            )
            assay.run(verb, "single.assay", *rest)
    count = assert_same_outcome(assay, "s.assay", "single.assay")
    print(f"{count} verdicts equal the single runs', within {TOLERANCE}")
