"""Input beyond each stated limit is refused with its cause, by a server whose memory is capped."""

import base64
import io
import json
import resource
import zipfile
from itertools import repeat

from memvault import Vault
from memvault.domain.fields import MIB
from tests.pressure.furnishing import QUESTION
from tests.pressure.server_process import needs_proc, server_process
from tests.support.documents import docx_files
from tests.support.extraction import provider_environment
from tests.support.scripted_model import scripted_model

pytestmark = needs_proc

ROOM_MIB = 400
"""Above what the server holds at rest. It may take in a document of 128 MiB, which it holds twice."""
RECALLS_OF_CPU_MAX = 200
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
SELECT = {"step": "select", "text": "kiln"}
CLAIM = {"text": "The kiln is hot.", "subject": "kiln", "key": "state", "value": "hot"}
STAGE = "/v1/import/stage?format="


def fields_too_large():
    chat = {"conversation": "chat"}
    yield "/v1/recall", {"query": "k" * 8_001}, "8000"
    yield "/v1/recall", {"query": "kiln", "limit": 201}, "200"
    yield "/v1/query", {"query": {"steps": [SELECT, *[{"step": "resolve"}] * 32]}}, "32"
    yield "/v1/remember", {"text": "k" * 200_001}, "200000"
    yield "/v1/remember", CLAIM | {"text": "k" * 1_201}, "1200"
    yield "/v1/remember", CLAIM | {"value": "k" * 501}, "500"
    yield "/v1/remember", CLAIM | {"subject": "k" * 201}, "200"
    yield "/v1/inject", {"text": "k" * 200_001}, "200000"
    yield "/v1/conversations/add", chat | {"messages": [{"text": "k"}] * 201}, "200"
    yield "/v1/conversations/add", chat | {"messages": [{"text": "k" * 32_001}]}, "32000"
    yield "/v1/capture", {"events": [{}] * 501}, "500"
    yield "/v1/graph/neighbours", {"entity": "kiln", "hops": 6}, "5"
    yield "/v1/files/write", {"path": "/" + "k" * 256, "content": ""}, "255"
    yield "/v1/files/write", {"path": "/k" * 513, "content": ""}, "1024"
    yield "/v1/summarize", {"topic": "kiln"}, "daily_tokens"


def nested(depth):
    opening = json.dumps({"steps": [SELECT, {"step": "combine", "how": "union", "other": 0}]}).removesuffix(
        "0}]}"
    )
    query = opening * depth + json.dumps({"steps": [SELECT]}) + "}]}" * depth
    return f'{{"query": {query}}}'


def unknown_fields(count):
    return json.dumps(dict.fromkeys(map(hex, range(count)), 0), separators=(",", ":"))


def mebibytes(count):
    """Sent in chunks, with no length declared."""
    return repeat(b"k" * MIB, count)


def zip_bomb(unzipped_mib):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in docx_files("The kiln is hot.").items():
            with archive.open(name, "w") as part:
                part.write(content.encode())
                part.writelines(repeat(b" " * MIB, unzipped_mib if name == "word/document.xml" else 0))
    return output.getvalue()


def beyond_the_limits(full):
    """Yields a name, a route, a body and the words that the refusal must hold."""
    for path, fields, cause in fields_too_large():
        yield "a field", path, json.dumps(fields), cause
    for depth, cause in ((17, "32 steps"), (200, "32 steps"), (10_000, "nested")):
        yield f"a query nested {depth} deep", "/v1/query", nested(depth), cause
    yield "100,000 brackets", "/v1/capture", "[" * 100_000, "nested"
    yield "a declared length", "/v1/recall", b"k" * (4 * MIB + 1), "4 MiB"
    for path in ("/v1/recall", "/mcp?workspace=default", "/sign-in"):
        yield "an undeclared length", path, mebibytes(ROOM_MIB + 100 if full else 5), "4 MiB"
    yield "300,000 unknown fields", "/v1/recall", unknown_fields(300_000), "120000 values"
    yield "a million fields", "/sign-in", "k=k&" * 10**6, "20000 fields"
    if full:
        yield "120,000 unknown fields", "/v1/recall", unknown_fields(120_000), "not permitted"
        yield "40 MiB of empty lists", "/v1/files/write", f"[{'[],' * (40 * MIB // 3)}0]", "120000 values"
        content = base64.b64encode(bytes(32 * MIB + 1)).decode()
        yield "a file to write", "/v1/files/write", json.dumps({"path": "/k", "content": content}), "32 MiB"
        yield "a text file", STAGE + "markdown", mebibytes(33), "32 MiB"
        yield "a document", STAGE + "pdf", mebibytes(ROOM_MIB + 100), "128 MiB"
        yield "a zip bomb", STAGE + "docx", zip_bomb(513), "512 MiB"


def test_each_limit_refuses_under_a_memory_cap(pressure, embedder, tmp_path):
    with (
        scripted_model(lambda request: {"claims": []}) as model,
        server_process(
            tmp_path / "server", provider_environment(model) | {"MEMVAULT_PROVIDER__DAILY_TOKENS": "1"}
        ) as server,
        Vault(url=server.url, token=server.token) as owner,
    ):
        owner.remember("The kiln stands in the yard.")
        before = server.cpu_seconds()
        for _ in range(recalls := pressure.size(quick=1, full=100)):
            owner.recall(QUESTION)
        recall_seconds = (server.cpu_seconds() - before) / recalls
        cap = server.status("VmData") * 1024 + ROOM_MIB * MIB
        resource.prlimit(server.process_id, resource.RLIMIT_DATA, (cap, cap))
        faults = []
        for name, path, body, cause in beyond_the_limits(pressure.full):
            kind = FORM if path == "/sign-in" else JSON
            headers = {"Authorization": f"Bearer {server.token}", "Content-Type": kind, "Accept": "*/*"}
            server.forget_peak()
            before, held = server.cpu_seconds(), server.status("VmRSS")
            reply = server.http.post(path, content=body, headers=headers)
            seconds, peak_mib = server.cpu_seconds() - before, (server.status("VmHWM") - held) / 1024
            print(f"{name} to {path}: {reply.status_code}, {seconds:.2f} CPU s, {peak_mib:.0f} MiB")
            if reply.is_success or cause not in reply.text.replace(",", ""):
                faults.append((name, path, reply.text[-300:]))
            if pressure.full and seconds > RECALLS_OF_CPU_MAX * recall_seconds:
                faults.append((name, path, f"as costly as {seconds / recall_seconds:.0f} recalls"))
        print(f"A recall takes {recall_seconds:.4f} CPU s.")
        assert not faults, "\n".join(map(str, faults))
        assert model.requests == []
        assert [result.text for result in owner.recall(QUESTION).results] == ["The kiln stands in the yard."]
        assert owner.verify().ok
