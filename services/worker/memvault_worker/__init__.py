"""Celery workers. They hold no vault and no key."""
