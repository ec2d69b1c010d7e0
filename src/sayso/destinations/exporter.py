"""Send a batch through an OpenTelemetry SDK log exporter, which reports only success or failure."""

import threading
from collections.abc import Sequence
from typing import Any, Protocol

from opentelemetry import context
from opentelemetry.logs import LogRecord, SeverityNumber
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.logs.export import LogRecordExportResult
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from sayso.errors import InvalidSettings
from sayso.otlp import wire
from sayso.version import VERSION

_TURN_SECONDS = 1.0  # after a longer wait, consent must be checked again
_SCOPE = InstrumentationScope(wire.SCOPE_NAME, VERSION)
# Holds no span, and tells instrumented HTTP and gRPC clients to add none.
_UNTRACED = context.set_value(context._SUPPRESS_INSTRUMENTATION_KEY, True, context.Context())


class Exporter(Protocol):
    """The part of the SDK's `LogRecordExporter` that Sayso needs."""

    def export(self, batch: Sequence[ReadableLogRecord], /) -> Any: ...


class ExporterTransport:
    """Builds records itself, so that no `OTEL_*` resource or limit applies to them."""

    def __init__(self, exporter: Exporter, resource: wire.Attributes) -> None:
        if isinstance(exporter, type) or not callable(getattr(exporter, "export", None)):
            raise InvalidSettings("exporter must be an instance of an OpenTelemetry log exporter.")
        self._exporter = exporter
        self._resource = Resource(resource)
        self._exporting = threading.Lock()  # an exporter need not be safe for concurrent calls

    def send(self, origin: wire.Origin, records: Sequence[wire.WireRecord]) -> wire.Answer:
        if not self._exporting.acquire(timeout=_TURN_SECONDS):
            return wire.Answer("retry", "the exporter was busy")
        token = context.attach(_UNTRACED)
        try:
            return self._offer([self._readable(origin, record) for record in records])
        except Exception as error:  # its message could quote a record
            return wire.Answer("retry", f"the exporter raised {type(error).__name__}")
        finally:
            context.detach(token)
            self._exporting.release()

    def close(self) -> None:
        """The exporter is the app's, and may serve it further, so it is not shut down."""

    def _offer(self, batch: list[ReadableLogRecord]) -> wire.Answer:
        if self._export(batch):
            return wire.Answer("accepted")
        size = sum(len(str(record.log_record.body).encode()) for record in batch)
        may_be_size = size > wire.STUB_ABOVE_BYTES
        if may_be_size and len(batch) == 1:
            # A lone record would be withheld, so an outage and a passing fault are ruled out first.
            may_be_size = self._export([])
            if may_be_size and self._export(batch):
                return wire.Answer("accepted")
        failure = "the exporter reported a failure"
        return wire.Answer("too-large" if may_be_size else "retry", failure)

    def _export(self, batch: list[ReadableLogRecord]) -> bool:
        if self._exporter.export(batch) is not LogRecordExportResult.SUCCESS:
            return False
        # Some exporters report success for what they have only buffered.
        flush = getattr(self._exporter, "force_flush", None)
        return flush is None or flush() is not False

    def _readable(self, origin: wire.Origin, record: wire.WireRecord) -> ReadableLogRecord:
        severity = SeverityNumber.ERROR if record.failed else SeverityNumber.INFO
        identity = {wire.SEQ: record.seq, wire.TYPE: record.type, wire.UID: origin.uid(record.seq)}
        attributes: dict[str, Any] = {**identity, **origin.attributes(), **record.extra}
        log_record = LogRecord(
            timestamp=record.time * 1_000_000,
            observed_timestamp=record.time * 1_000_000,
            context=_UNTRACED,
            severity_text=severity.name,
            severity_number=severity,
            body=record.body,
            attributes=attributes,
            event_name=wire.EVENT_NAME,
        )
        return ReadableLogRecord(log_record, self._resource, _SCOPE)
