"""Our boards' devices in Home Assistant, by MQTT discovery."""

from bridge.homeassistant.link import HomeAssistant, status_topic

__all__ = ["HomeAssistant", "status_topic"]
