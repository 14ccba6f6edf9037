"""pintalk: say it in chat and a pin moves. docs/architecture.md is the map of this package."""
