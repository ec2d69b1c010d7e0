"""Keeps an app's OpenTelemetry spans at home until someone gives feedback."""

from sayso.integrations.otel.processor import SaysoSpanProcessor

__all__ = ["SaysoSpanProcessor"]
