"""Running work on threads or on a cluster."""
