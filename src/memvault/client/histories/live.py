"""Events from the messages of a running Codex App Server."""

from collections.abc import Iterable
from datetime import UTC, datetime

from memvault.client.histories.codex_items import is_sub_agent, item_fields
from memvault.client.histories.happenings import Happening, Json, as_events, rewind_fields
from memvault.client.histories.survey import place_of
from memvault.client.hook.catching_up import codex_rewinds
from memvault.client.hook.speakers import answers_to
from memvault.domain.session import Channel


class Threads:
    """Only threads whose directory is known are captured, since another's project may be excluded."""

    def __init__(self) -> None:
        self._directories: dict[str, str] = {}
        self._questions: dict[int | str, Json] = {}
        """By the id of the request that the client has yet to answer."""

    def events_in(self, message: Json, client: str | None) -> list[Json]:
        match message:
            case {"method": "item/completed", "params": {"threadId": thread} as completed}:
                if thread in self._directories and (
                    item := item_fields(completed["item"], completed["turnId"])
                ):
                    return self._events(thread, [item], client)
            case {"method": "item/tool/requestUserInput", "id": request, "params": dict(asked)}:
                self._questions[request] = asked
            case {"id": request, "result": {"answers": _} as answers} if request in self._questions:
                asked = self._questions.pop(request)
                said = answers_to("request_user_input", asked["itemId"], asked, answers)
                return self._events(asked["threadId"], (each._asdict() for each in said), client)
            case {"method": "turn/start", "params": {"threadId": thread, "cwd": str(directory)}}:
                if thread in self._directories:
                    self._directories[thread] = directory
            case {"result": {"thread": dict(thread), "cwd": str(directory)}}:  # Started, resumed or forked.
                # Editors use ephemeral threads for chores of their own, such as writing a title.
                if not (thread.get("ephemeral") or is_sub_agent(thread.get("source"))):
                    self._directories[thread["id"]] = directory
            case {
                "result": {"thread": {"id": thread, "path": str(path)}}
            }:  # Perhaps reverted or rolled back.
                rewinds = codex_rewinds(path)
                return self._events(thread, (rewind_fields(r) | {"time": r.end} for r in rewinds), client)
        return []

    def _events(self, thread: str, happened: Iterable[Json], client: str | None) -> list[Json]:
        directory = self._directories.get(thread)
        if directory is None or (place := place_of(directory, marking=True)).refusal:
            return []
        shared = {"agent": "codex", "session": thread, "time": datetime.now(UTC), "directory": directory}
        where = {"workspace": place.workspace, "project": place.project, "via": Channel.APP_SERVER.value}
        happenings = (Happening.model_validate(shared | fields) for fields in happened)
        return [event for each in happenings for event in as_events(each, client=client, **where)]
