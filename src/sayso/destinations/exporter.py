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

from sayso import runtime
from sayso.destinations.outcomes import (
    Accepted,
    Cause,
    Faltered,
    Outcome,
    Unavailable,
    Unexplained,
    Unfit,
)
from sayso.errors import InvalidSettings
from sayso.otlp import wire
from sayso.version import VERSION

_TURN_SECONDS = 1.0  # after a longer wait, consent must be checked again
_SURELY_SMALL_ENOUGH = 64 * 1024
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

    def send(self, parcels: Sequence[wire.Parcel]) -> Outcome:
        if not self._exporting.acquire(timeout=_TURN_SECONDS):
            return Unavailable(Cause.EXPORTER, "the exporter was busy")
        token = context.attach(_UNTRACED)
        try:
            return self._offer(
                [self._readable(origin, one) for origin, records in parcels for one in records]
            )
        finally:
            context.detach(token)
            self._exporting.release()

    def close(self) -> None:
        """The exporter is the app's, and may serve it further, so it is not shut down."""

    def _offer(self, batch: list[ReadableLogRecord]) -> Outcome:
        if (failure := self._export(batch)) is None:
            return Accepted()
        if self._export([]) is not None:  # an outage, or an exporter that takes no empty batch
            size = sum(len(str(record.log_record.body)) for record in batch)
            may_be_size = len(batch) > 1 and size > _SURELY_SMALL_ENOUGH
            return (Unfit if may_be_size else Faltered)(Cause.EXPORTER, failure)
        # A lone record may be withheld next, so a passing fault is ruled out first.
        if len(batch) == 1 and self._export(batch) is None:
            return Accepted()
        return Unexplained(Cause.EXPORTER, failure)

    def _export(self, batch: list[ReadableLogRecord]) -> str | None:
        """Why it failed, if it did."""
        try:
            if self._exporter.export(batch) is LogRecordExportResult.SUCCESS:
                # Some exporters report success for what they have only buffered.
                flush = getattr(self._exporter, "force_flush", None)
                if flush is None or flush() is not False:
                    return None
        except BaseException as error:  # its message could quote a record
            if runtime.is_call_to_stop(error):
                raise
            return f"the exporter raised {type(error).__name__}"
        return "the exporter reported a failure"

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
