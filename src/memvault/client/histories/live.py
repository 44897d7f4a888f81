"""Events from the messages of a running Codex App Server."""

from datetime import UTC, datetime

from memvault.client.histories.codex_items import is_sub_agent, item_fields
from memvault.client.histories.happenings import Happening, Json, as_events
from memvault.client.histories.survey import place_of
from memvault.domain.session import Channel


class Threads:
    """Only threads whose directory is known are captured, since another's project may be excluded."""

    def __init__(self) -> None:
        self._directories: dict[str, str] = {}

    def events_in(self, message: Json, client: str | None) -> list[Json]:
        match message:
            case {"method": "item/completed", "params": {"threadId": thread} as completed}:
                if thread in self._directories:
                    return self._events(completed, self._directories[thread], client)
            case {"method": "turn/start", "params": {"threadId": thread, "cwd": str(directory)}}:
                if thread in self._directories:
                    self._directories[thread] = directory
            case {"result": {"thread": dict(thread), "cwd": str(directory)}}:  # Started, resumed or forked.
                # Editors use ephemeral threads for chores of their own, such as writing a title.
                if not (thread.get("ephemeral") or is_sub_agent(thread.get("source"))):
                    self._directories[thread["id"]] = directory
        return []

    def _events(self, completed: Json, directory: str, client: str | None) -> list[Json]:
        fields = item_fields(completed["item"], completed["turnId"])
        if fields is None or (place := place_of(directory, marking=True)).refusal:
            return []
        happening = Happening(
            agent="codex",
            session=completed["threadId"],
            time=datetime.now(UTC),
            directory=directory,
            **fields,
        )
        via = Channel.APP_SERVER.value
        return as_events(happening, workspace=place.workspace, project=place.project, client=client, via=via)
