"""`assay model`, against a mock of the hub."""

import json
import shutil
import signal
import subprocess
import threading
import time

import pytest
from support.hub import COMMIT, DETECTOR, FILES, LATER, NAME, WEIGHTS, Hub, sum_of
from support.server import Reply


@pytest.fixture(autouse=True)
def hub(assay, serve):
    mock = Hub()
    mock.server = serve(mock)
    mock.folder = assay.folder / "home/.cache/huggingface/hub/models--lab--tiny"
    mock.snapshot = mock.folder / "snapshots" / COMMIT
    mock.part = mock.folder / "blobs" / f"{sum_of('model.safetensors', WEIGHTS)}.incomplete"
    assay.env["HF_ENDPOINT"] = mock.server.url + "/"
    return mock


def get(assay, name=NAME, status=0):
    return assay.run("model", "get", name, status=status)


def listed(assay):
    rows = json.loads(assay.run("model", "list", "--format", "json").stdout)["rows"]
    return {row["name"]: row["revision"] for row in rows}


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def wait_for_part(hub, size):
    deadline = time.monotonic() + 60
    while not hub.part.exists() or hub.part.stat().st_size < size:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_only_what_is_needed_comes_in_the_standard_layout(assay, hub):
    assert get(assay).stdout.splitlines()[-1] == str(hub.snapshot)
    assert held(hub.snapshot) == FILES
    assert sorted(name for name, _ in hub.fetched) == sorted(FILES)
    for name, data in FILES.items():
        assert str((hub.snapshot / name).readlink()) == f"../../blobs/{sum_of(name, data)}"
    assert (hub.folder / "refs/main").read_text() == COMMIT
    assert not any("elsewhere" in request.target for request in hub.server.requests)
    assert listed(assay) == {NAME: COMMIT}
    assert "modernbert  token" in assay.run("model", "list").stdout
    get(assay)
    assert len(hub.fetched) == len(FILES)


def test_a_model_is_got_only_when_asked_and_then_scores(assay, hub):
    hub.files["model.safetensors"] = (DETECTOR / "model.safetensors").read_bytes()
    study = assay.study([{"source": "Built in 1932.", "output": "Built in 1923."}])
    assert f"assay model get {NAME}" in assay.run("score", study, f"classifier:{NAME}", status=1).stderr
    assert hub.server.requests == []
    for hub.commit in COMMIT, LATER:
        get(assay)
        assert "1 item scored" in assay.run("score", study, f"classifier:{NAME}").stdout
    runs = json.dumps([line for line in assay.export(study) if "record" in line])
    assert COMMIT in runs and LATER in runs


@pytest.mark.parametrize(
    ("variable", "value", "cache"),
    [
        ("HF_HOME", "~/h", "home/h/hub"),
        ("HF_HUB_CACHE", "c", "c"),
        ("XDG_CACHE_HOME", "{}/x", "x/huggingface/hub"),
    ],
)
def test_the_cache_is_where_the_variables_say(assay, variable, value, cache):
    assay.env |= {variable: value.format(assay.folder), "HF_HUB_ETAG_TIMEOUT": "1500000000000"}
    get(assay, "old-name")
    assert held(assay.folder / cache / "models--old-name/snapshots" / COMMIT) == FILES


def test_revisions_share_files_and_go_one_by_one(assay, hub):
    get(assay)
    hub.commit, hub.files["README.md"] = LATER, b"Later."
    get(assay, f"{NAME}@refs/pr/1")
    assert any(request.target.endswith("/revision/refs%2Fpr%2F1") for request in hub.server.requests)
    assert len(hub.fetched) == len(FILES) + 1
    assert listed(assay) == {NAME: COMMIT, f"{NAME}@refs/pr/1": LATER}
    assay.run("model", "remove", f"{NAME}@{LATER}")
    assert listed(assay) == {NAME: COMMIT}
    assert sorted(held(hub.folder / "blobs").values()) == sorted(FILES.values())
    assay.run("model", "remove", NAME)
    assert not hub.folder.exists()
    assert "has no model" in assay.run("model", "remove", NAME, status=1).stderr


def test_removing_never_touches_a_folder_of_the_users(assay):
    shutil.copytree(DETECTOR, assay.folder / "mine")
    assay.run("model", "remove", "mine", status=1)
    assert "nothing to get" in get(assay, "mine", status=1).stderr
    assert held(assay.folder / "mine") == held(DETECTOR)


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_cut_download_goes_on(assay, hub, has_ranges):
    hub.has_ranges = has_ranges
    hub.mishaps = [{"cut_at": 1000}, {"status": 503, "headers": {"Retry-After": 0}}, {"cut_at": 5000}]
    get(assay)
    assert hub.ranges == [None, "bytes=1000-", "bytes=1000-", f"bytes={6000 if has_ranges else 5000}-"]
    assert held(hub.snapshot) == FILES


def test_a_silent_server_is_asked_again(assay, hub):
    assay.env["HF_HUB_DOWNLOAD_TIMEOUT"] = "1"
    hub.mishaps = [{"cut_at": 1000, "hangs": True}]
    get(assay)
    assert hub.ranges[-1] == "bytes=1000-"


def test_retries_end(assay, hub):
    hub.mishaps = [{"status": 503, "headers": {"Retry-After": 0}}] * 20
    assert "answered 503: try again later" in get(assay, status=1).stderr
    assert len(hub.ranges) == 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_goes_on_after_a_signal(assay, hub, number):
    hub.mishaps = [{"cut_at": 70_000, "hangs": True}]
    process = assay.start("model", "get", NAME, stderr=subprocess.PIPE, text=True)
    wait_for_part(hub, 70_000)
    process.send_signal(number)
    assert ("again to resume" in process.communicate()[1]) == (number == signal.SIGINT)
    assert listed(assay) == {}
    get(assay)
    assert hub.ranges == [None, "bytes=70000-"]
    assert held(hub.snapshot) == FILES


def test_two_at_once_download_once(assay, hub):
    asked, released = threading.Event(), threading.Event()

    def hold():
        asked.set()
        released.wait(60)
        return {}

    hub.mishaps = [hold]
    first = assay.start("model", "get", NAME)
    assert asked.wait(60)
    second = assay.start("model", "get", NAME, stderr=subprocess.PIPE, text=True)
    assert "another process is getting model.safetensors" in second.stderr.readline()
    released.set()
    second.communicate()
    assert (first.wait(), second.returncode, hub.ranges) == (0, 0, [None])
    assert held(hub.snapshot) == FILES


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_file_that_comes_damaged_is_removed(assay, hub, name):
    hub.sums[name], hub.files[name] = sum_of(name, FILES[name]), FILES[name][:-1] + b"?"
    assert (
        f"{name}: what came does not match its checksum, and has been removed" in get(assay, status=1).stderr
    )
    assert not list((hub.folder / "blobs").glob(hub.sums[name] + "*"))
    assert listed(assay) == {}


def test_a_file_damaged_in_the_cache_is_mended(assay, hub):
    get(assay)
    (hub.snapshot / "model.safetensors").write_bytes(WEIGHTS[::-1])
    assert "model.safetensors did not match its checksum" in get(assay).stderr
    assert held(hub.snapshot) == FILES


def test_scoring_with_a_damaged_file_says_how_to_mend_it(assay):
    get(assay)
    study = assay.study([{"source": "Built in 1932.", "output": "Built in 1923."}])
    assert (
        f"`assay model get {NAME}` mends" in assay.run("score", study, f"classifier:{NAME}", status=1).stderr
    )


def shard(hub, *names):
    del hub.files["model.safetensors"]
    index = {"weight_map": {f"tensor{i}": name for i, name in enumerate(names)}}
    hub.files |= {name: name.encode() for name in names}
    hub.files["model.safetensors.index.json"] = json.dumps(index).encode()


def test_a_sharded_model_needs_every_shard(assay, hub):
    shard(hub, "model-1.safetensors", "model-2.safetensors")
    get(assay)
    assert listed(assay) == {NAME: COMMIT}
    (hub.snapshot / "model-2.safetensors").unlink()
    assert listed(assay) == {}


@pytest.mark.parametrize("name", ["../../x.safetensors", "sub/x.safetensors", "pytorch_model-1.bin"])
def test_a_shard_is_safetensors_beside_its_index(assay, hub, name):
    shard(hub, name)
    assert "not a safetensors file beside it" in get(assay, status=1).stderr
    assert (name, None) not in hub.fetched


def test_the_servers_commit_and_sums_cannot_be_paths(assay, hub):
    hub.sums["config.json"] = "../../../escaped"
    assert "no checksum for config.json" in get(assay, status=1).stderr
    hub.commit = "../../escaped"
    assert "no valid commit" in get(assay, status=1).stderr
    assert not list(assay.folder.rglob("escaped*"))


@pytest.mark.parametrize("name", ["../x", "a/b/c", "a--b", "a/b@../../x", "a/b@", "a/..", "a b", "@x", ""])
def test_a_bad_name_is_refused(assay, hub, name):
    for action in "get", "remove":
        assert "OWNER/MODEL" in assay.run("model", action, name, status=1).stderr
    assert hub.server.requests == []


def test_an_unsupported_model_is_refused_before_its_weights(assay, hub):
    hub.files["config.json"] = b'{"model_type": "whisper"}'
    assert "whisper" in get(assay, status=1).stderr
    assert hub.fetched == [("config.json", None)]


def test_a_model_with_pickles_alone_is_refused(assay, hub):
    del hub.files["model.safetensors"]
    assert "pickled weights are never read" in get(assay, status=1).stderr
    assert hub.fetched == []


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (Reply(status=401), "private or gated, set HF_TOKEN"),
        (Reply(status=403), "copy the model's directory"),
        (Reply(status=403, headers={"X-Error-Code": "GatedRepo"}), "accept its terms"),
        (Reply(status=404), "check the name"),
        (Reply(status=404, headers={"X-Error-Code": "RevisionNotFound"}), "no such revision"),
        (Reply("<html>Sign in</html>"), "check HF_ENDPOINT"),
    ],
)
def test_a_refusal_has_a_remedy(assay, serve, reply, remedy):
    assay.env["HF_ENDPOINT"] = serve(reply).url
    assert remedy in get(assay, status=1).stderr


@pytest.mark.parametrize("is_in_file", [False, True])
def test_the_token_goes_to_the_endpoint_alone(assay, hub, serve, is_in_file):
    if is_in_file:
        hub.folder.parent.mkdir(parents=True)
        (hub.folder.parents[1] / "token").write_text("hf_mock\n")
    else:
        assay.env["HF_TOKEN"] = "hf_mock"
    storage = serve(Reply(status=401), Reply(WEIGHTS))
    hub.mishaps = [{"status": 302, "body": b"", "headers": {"Location": storage.url + "/blob"}}] * 2
    for status in 1, 0:
        result = get(assay, status=status)
        assert "hf_mock" not in result.stdout + result.stderr
    assert {request.headers["Authorization"] for request in hub.server.requests} == {"Bearer hf_mock"}
    assert [request.headers["Authorization"] for request in storage.requests] == [None, None]


def test_offline_only_looks_in_the_cache(assay, hub):
    get(assay)
    hub.server.requests.clear()
    assay.env["HF_HUB_OFFLINE"] = "True"
    assert str(hub.snapshot) in get(assay).stdout
    assert "HF_HUB_OFFLINE" in get(assay, "lab/other", status=1).stderr
    assert hub.server.requests == []


@pytest.mark.parametrize("arguments", [["get"], ["list", NAME], ["fetch", NAME]])
def test_wrong_usage(assay, arguments):
    assert "assay help model" in assay.run("model", *arguments, status=2).stderr


@pytest.mark.parametrize("name", [NAME, f"{NAME}@main"])
@pytest.mark.parametrize("is_used_by_another", [False, True])
def test_removing_frees_shared_weights_that_no_other_model_uses(assay, hub, name, is_used_by_another):
    get(assay)
    cache, blob = hub.folder.parent, (hub.snapshot / "model.safetensors").resolve()
    shared = cache / "blobs/ab" / ("ab" * 32)
    links = [blob, cache / "models--other--model/blobs" / blob.name]
    shared.parent.mkdir(parents=True)
    (cache / "blobs/.huggingface-shared-blobs").write_text("1\n")
    shared.with_suffix(".refs").write_text("".join(f"{link.relative_to(cache)}\n" for link in links))
    blob.rename(shared)
    for link in links[: 1 + is_used_by_another]:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(f"../../blobs/ab/{shared.name}")
    assay.run("model", "remove", name)
    assert shared.exists() == is_used_by_another and not hub.folder.exists()
