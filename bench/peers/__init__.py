"""memvault beside the real Hindsight and Mem0, each with no generative model."""
