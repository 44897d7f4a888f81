"""The web app. It holds no vault and no key, and talks only to the API.

A **visit** is one request of a signed-in browser. Each route in `views/` calls operations through it, with
that browser's rights, and fills one of the `templates/`.
"""
