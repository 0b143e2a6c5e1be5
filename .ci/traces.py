"""Calls a daemon that exports to a collector in this process, and checks the spans that arrive.

python traces.py SUDOKUD
"""

import gzip
import json
import os
import secrets
import ssl
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from tempfile import TemporaryDirectory
from threading import Thread, Timer
from typing import Any

import grpc
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from sudokud.proto import Board, SolveBatchRequest, SolveOptions, SolveRequest

SERVICE = "sudoku.v1.SudokuService"
HARD = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
# Counting this many solutions takes a worker, and takes it some time.
COUNTING = SolveRequest(board=Board(cells="." * 81), options=SolveOptions(solution_limit=10_000))
PATIENCE = 60
KEY = "open sesame"


def values(attributes: Iterable[KeyValue]) -> dict[str, Any]:
    return {it.key: getattr(it.value, it.value.WhichOneof("value") or "") for it in attributes}


@dataclass
class Collector:
    """Takes the exports that have its key."""

    spans: Queue[Span] = field(default_factory=Queue)
    resource: dict[str, Any] = field(default_factory=dict)

    def receive(self, body: bytes, key: object) -> bytes:
        assert key == KEY, key
        for of_resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.resource = values(of_resource.resource.attributes)
            for of_scope in of_resource.scope_spans:
                for span in of_scope.spans:
                    self.spans.put(span)
        return b""

    def next_span(self) -> Span:
        return self.spans.get(timeout=PATIENCE)


@dataclass
class Identity:
    certificate: Path
    key: Path


def self_signed(folder: Path) -> Identity:
    identity = Identity(folder / "collector.pem", folder / "collector.key")
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=collector"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    command += ["-out", str(identity.certificate), "-keyout", str(identity.key)]
    subprocess.run(command, check=True, capture_output=True)
    return identity


@contextmanager
def over_http(collector: Collector, tls: Identity | None) -> Iterator[int]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            assert self.path == "/v1/traces", self.path
            assert self.headers["content-type"] == "application/x-protobuf"
            body = gzip.decompress(self.rfile.read(int(self.headers["content-length"])))
            collector.receive(body, self.headers["key"])
            self.send_response_only(200)
            self.send_header("content-length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls.certificate, tls.key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@contextmanager
def over_grpc(collector: Collector, tls: Identity | None) -> Iterator[int]:
    def export(body: bytes, context: grpc.ServicerContext) -> bytes:
        return collector.receive(body, dict(context.invocation_metadata()).get("key"))

    service = "opentelemetry.proto.collector.trace.v1.TraceService"
    methods: dict[str, Any] = {"Export": grpc.unary_unary_rpc_method_handler(export)}
    handler = grpc.method_handlers_generic_handler(service, methods)
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    if tls:
        pair = (tls.key.read_bytes(), tls.certificate.read_bytes())
        port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield port
    finally:
        server.stop(None)


@dataclass
class Parent:
    """A caller's span."""

    is_sampled: bool = True
    trace_id: bytes = field(default_factory=lambda: secrets.token_bytes(16))
    span_id: bytes = field(default_factory=lambda: secrets.token_bytes(8))

    def headers(self) -> dict[str, str]:
        parent = f"00-{self.trace_id.hex()}-{self.span_id.hex()}-0{self.is_sampled:d}"
        return {"traceparent": parent, "tracestate": "vendor=kept", "sudokud-client": "shop"}


@dataclass
class Daemon:
    channel: grpc.Channel
    http_address: str
    log: Iterator[str]

    def call(self, method: str, requests: list[Any], parent: Parent | None) -> str:
        """Makes a call of any shape, and gives the name of its status."""
        stub: Any = self.channel.stream_stream(f"/{SERVICE}/{method}")
        metadata = list(parent.headers().items()) if parent else []
        encoded = (request.SerializeToString() for request in requests)
        try:
            list(stub(encoded, metadata=metadata, timeout=PATIENCE))
        except grpc.RpcError as error:
            return error.code().name
        return "OK"

    def post(self, method: str, request: object, parent: Parent) -> int:
        headers = parent.headers() | {"content-type": "application/json"}
        connection = HTTPConnection(self.http_address, timeout=PATIENCE)
        connection.request("POST", f"/{SERVICE}/{method}", json.dumps(request), headers)
        status = connection.getresponse().status
        connection.close()
        return status


@contextmanager
def serving(binary: str, variables: dict[str, str]) -> Iterator[Daemon]:
    """Runs a daemon, and at the end stops it as an operator would."""
    ports = [f"--{flag}=127.0.0.1:0" for flag in ("listen", "http-listen", "metrics-listen")]
    command = [binary, "serve", "--workers=1", "--log-format=json", *ports]
    inherited = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    process = subprocess.Popen(
        command, env=inherited | variables, stderr=subprocess.PIPE, text=True
    )
    watchdog = Timer(5 * PATIENCE, process.kill)
    watchdog.start()
    try:
        assert process.stderr
        listening = json.loads(next(process.stderr))["fields"]
        with grpc.insecure_channel(listening["address"]) as channel:
            yield Daemon(channel, listening["http_address"], process.stderr)
        process.terminate()
        assert process.wait() == 0
    finally:
        watchdog.cancel()
        process.kill()


def check(span: Span, parent: Parent, method: str, status: str, boards: int) -> dict[str, Any]:
    """Checks what every child span has, and gives its attributes."""
    assert (span.trace_id, span.parent_span_id) == (parent.trace_id, parent.span_id), span
    assert span.span_id not in (b"", parent.span_id) and span.trace_state == "vendor=kept", span
    assert (span.name, span.kind) == (f"{SERVICE}/{method}", Span.SPAN_KIND_SERVER), span
    assert span.status.code == Status.STATUS_CODE_UNSET and not span.events, span
    attributes = values(span.attributes)
    expected = {
        "rpc.method": span.name,
        "rpc.status_code": status,
        "network.peer.address": "127.0.0.1",
        "sudokud.client": "shop",
        "sudokud.boards": boards,
    }
    assert expected.items() <= attributes.items() and "error.type" not in attributes, span
    return attributes


def check_calls(daemon: Daemon, collector: Collector) -> None:
    """Spans arrive in order, so one that should not exist would take the place of the next."""
    parent = Parent()
    assert daemon.call("Solve", [COUNTING], parent) == "OK"
    span = collector.next_span()
    attributes = check(span, parent, "Solve", "OK", boards=1)
    seconds = (span.end_time_unix_nano - span.start_time_unix_nano) / 1e9
    assert 0 < attributes["sudokud.worker_seconds"] < seconds, span
    assert 0 < attributes["sudokud.queue_wait_seconds"] < seconds, span
    assert attributes["rpc.system.name"] == "grpc", span

    assert daemon.call("Solve", [COUNTING], Parent(is_sampled=False)) == "OK"

    parent = Parent()
    batch = SolveBatchRequest(boards=[Board(cells=HARD)] * 100)
    assert daemon.call("SolveBatch", [batch] * 3, parent) == "OK"
    attributes = check(collector.next_span(), parent, "SolveBatch", "OK", boards=300)
    assert attributes["sudokud.worker_seconds"] > 0, attributes

    parent = Parent()
    assert daemon.post("Solve", {"board": {"cells": "123"}}, parent) == 400
    attributes = check(collector.next_span(), parent, "Solve", "INVALID_ARGUMENT", boards=0)
    assert attributes["rpc.system.name"] == "connectrpc", attributes

    # A call with no parent starts a trace, which its line in the log names.
    assert daemon.call("Guess", [COUNTING], None) == "UNIMPLEMENTED"
    span = collector.next_span()
    assert (span.name, span.parent_span_id) == ("grpc", b""), span
    assert span.status.code == Status.STATUS_CODE_ERROR, span
    expected = {"rpc.method": "_OTHER", "error.type": "UNIMPLEMENTED"}
    assert expected.items() <= values(span.attributes).items(), span
    line = next(line for line in daemon.log if "Unimplemented" in line)
    assert json.loads(line)["span"]["trace_id"] == span.trace_id.hex(), line


def check_protocol(binary: str, protocol: str, tls: Identity | None) -> None:
    collector = Collector()
    listen = over_grpc if protocol == "grpc" else over_http
    with listen(collector, tls) as port:
        variables = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"{'https' if tls else 'http'}://127.0.0.1:{port}",
            "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
            "OTEL_EXPORTER_OTLP_HEADERS": f"key={KEY.replace(' ', '%20')}",
            "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
            "OTEL_RESOURCE_ATTRIBUTES": "zone=north",
            "OTEL_BSP_SCHEDULE_DELAY": "20",
        }
        if tls:
            variables["SSL_CERT_FILE"] = str(tls.certificate)
        with serving(binary, variables) as daemon:
            check_calls(daemon, collector)
        assert collector.spans.empty()
        assert {"service.name": "sudokud", "zone": "north"}.items() <= collector.resource.items()

        # Only what a caller samples, whatever the log's filter, and not before the exit.
        variables["OTEL_TRACES_SAMPLER"] = "parentbased_always_off"
        variables["RUST_LOG"] = "sudokud::server=info,sudokud::server::transport=off"
        variables["OTEL_BSP_SCHEDULE_DELAY"] = "3600000"
        variables["OTEL_SERVICE_NAME"] = "puzzles"
        parent = Parent()
        with serving(binary, variables) as daemon:
            assert daemon.call("Solve", [COUNTING], None) == "OK"
            assert daemon.call("Solve", [COUNTING], parent) == "OK"
        check(collector.next_span(), parent, "Solve", "OK", boards=1)
        assert collector.spans.empty() and collector.resource["service.name"] == "puzzles"
    print(f"ok: {protocol}, {'with' if tls else 'without'} TLS")


def main(binary: str) -> None:
    with TemporaryDirectory() as folder:
        for tls in (None, self_signed(Path(folder))):
            for protocol in ("http/protobuf", "grpc"):
                check_protocol(binary, protocol, tls)


if __name__ == "__main__":
    main(*sys.argv[1:])
