"""What carries a board's frames: USB, or Wi-Fi and MQTT."""
