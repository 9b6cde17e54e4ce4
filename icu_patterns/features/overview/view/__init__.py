"""The widgets of the Overview page."""
