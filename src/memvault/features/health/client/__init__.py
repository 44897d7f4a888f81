"""The client's side: what it adds to `status` and `doctor`, and readiness, which it judges itself."""
