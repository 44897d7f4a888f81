"""The web app. It holds no vault and no key, and talks only to the API."""
