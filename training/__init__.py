"""Training of the session model, and of the verifier's check of dialogue. Nothing here ships."""
