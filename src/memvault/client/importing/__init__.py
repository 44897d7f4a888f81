"""Importing from this machine: scan, plan, stage, commit, and watch."""
