"""The operations that every interface offers. They block; `docpeek.api` makes them awaitable."""
