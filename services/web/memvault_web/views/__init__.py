"""The routes, by part of the app. Each asks the API through a `Visit`, and fills a template."""
