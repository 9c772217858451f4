"""Finding the settings, tags, watches and snapshots among the files."""

import re
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import msgspec

from pagehound.importers.changedetection import alerts, filters, request
from pagehound.importers.changedetection.model import Entry, Restock, Settings, Watched
from pagehound.importers.draft import Draft, Snapshot, Source, Unfit, parse_json, shaped, tag_list
from pagehound.importers.files import Files

KIND = "changedetection.io"
SETTINGS_FILES = ("changedetection.json", "url-watches.json")
MAX_SNAPSHOT_BYTES = 10_000_000
NOTE = "Alerts have Pagehound's own wording: notification titles, bodies and screenshots do not come over."
_LAST_EPOCH = 2**33


def settings_file(files: Files) -> str | None:
    """The one nearest the top. A store that was upgraded has both kinds, and the new one counts."""
    found = [name for name in files.names if name.rpartition("/")[2] in SETTINGS_FILES]
    return min(found, key=lambda name: (name.count("/"), name), default=None)


def read_store(files: Files, name: str) -> Source:
    store = _Store(files, name)
    if not store.watches:
        raise Unfit("it holds changedetection.io's settings but no watches; import the data folder or its backup zip")
    return Source(KIND, map(store.draft, store.watches), (NOTE,))


class _Store:
    def __init__(self, files: Files, name: str) -> None:
        self._files, self._root = files, name[: name.rfind("/") + 1]
        top = parse_json(files.read(name))
        if not isinstance(top, dict) or not isinstance(watching := top.get("watching") or {}, dict):
            raise Unfit(f"{name} is not changedetection.io's")
        self._settings = shaped(top.get("settings") or {}, Settings)
        self.watches: dict[str, Any] = watching or dict.fromkeys(self._folders_with("watch.json"))
        self._tags: dict[str, Entry | Unfit] = {}
        for uuid, data in (self._settings.application.tags | dict.fromkeys(self._folders_with("tag.json"))).items():
            try:
                self._tags[uuid] = shaped(data or self._json(f"{uuid}/tag.json"), Entry)
            except Unfit as reason:
                self._tags[uuid] = reason
        self._by_url = [tag for tag in self._tags.values() if isinstance(tag, Entry) and tag.url_match_pattern]

    def draft(self, uuid: str) -> Draft:
        draft = Draft(title=uuid)
        with draft.or_skipped():
            entry = shaped(self.watches[uuid] or self._json(f"{uuid}/watch.json"), Entry)
            draft.url, draft.title = entry.url.removeprefix("source:"), entry.title
            watched = Watched(entry, self._tags_of(entry, draft), self._settings)
            draft.set(tags=[tag.title for tag in watched.tags] or tag_list(entry.tag))
            draft.set(paused=entry.paused or self._settings.application.all_paused)
            request.fill(draft, watched, self._header_files(uuid, watched.tags))
            alerts.fill_notify(draft, watched)
            if entry.processor == "restock_diff":
                alerts.fill_restock(draft, watched, self._restock(uuid, watched))
            else:
                filters.fill(draft, watched)
            self._add_snapshots(draft, uuid, entry)
        return draft

    def _has(self, name: str) -> bool:
        return self._root + name in self._files.names

    def _json(self, name: str) -> Any:
        return parse_json(self._files.read(self._root + name))

    def _lines(self, name: str) -> list[str]:
        return self._files.read(self._root + name).decode("utf-8-sig", "replace").splitlines()

    def _folders_with(self, name: str) -> list[str]:
        pattern = re.compile(f"{re.escape(self._root)}([^/]+)/{re.escape(name)}")
        return sorted(found[1] for found in map(pattern.fullmatch, self._files.names) if found)

    def _tags_of(self, entry: Entry, draft: Draft) -> list[Entry]:
        tags, url = [], entry.url.lower()
        for uuid in dict.fromkeys(entry.tags):
            if isinstance(tag := self._tags.get(uuid), Entry):
                tags.append(tag)
            elif tag:
                draft.hold(f"tag {uuid}", str(tag))
        for tag in self._by_url:
            pattern = tag.url_match_pattern.strip().lower()
            if tag not in tags and (fnmatchcase(url, pattern) if "*" in pattern else pattern in url):
                tags.append(tag)
        return tags

    def _header_files(self, uuid: str, tags: list[Entry]) -> dict[str, str]:
        of_tags = [f"headers-{re.sub(r'[^a-z0-9]', '', tag.title.lower())}.txt" for tag in tags]
        names = filter(self._has, ["headers.txt", f"{uuid}/headers.txt", *of_tags])
        pairs = (line.partition(":") for name in names for line in self._lines(name) if not line.startswith("#"))
        return {key.strip(): value.strip() for key, colon, value in pairs if colon}

    def _restock(self, uuid: str, watched: Watched) -> Restock:
        for tag in watched.tags:
            if tag.overrides_watch:
                return tag.processor_config_restock_diff or tag.restock_settings or Restock()
        if self._has(name := f"{uuid}/restock_diff.json"):
            return shaped(self._json(name), _RestockFile).restock_diff
        return watched.entry.restock_settings or Restock()

    def _add_snapshots(self, draft: Draft, uuid: str, entry: Entry) -> None:
        """Old stores name snapshots by absolute paths. Only the last part is used, in the watch's own folder."""
        index = next(filter(self._has, (f"{uuid}/history-{entry.processor}.txt", f"{uuid}/history.txt")), None)
        try:
            lines = [line.partition(",") for line in self._lines(index) if line.strip()] if index else []
        except Unfit as reason:
            draft.omit("history", str(reason))
            return
        for epoch, path in (entry.history | {epoch: path for epoch, _, path in lines}).items():
            if re.fullmatch(r"[0-9]{1,10}", epoch) and 0 < int(epoch) < _LAST_EPOCH:
                name = f"{uuid}/" + re.split(r"[/\\]", path.strip())[-1]
                draft.snapshots.append(Snapshot(int(epoch), partial(self._snapshot, name)))
            else:
                draft.omit("a part of the history", "its index is damaged")

    def _snapshot(self, name: str) -> str:
        name = self._root + (name if self._has(name) else f"{name}.br")
        read = self._files.read_brotli if name.endswith(".br") else self._files.read
        return read(name, MAX_SNAPSHOT_BYTES).decode("utf-8", "replace")


class _RestockFile(msgspec.Struct):
    restock_diff: Restock = msgspec.field(default_factory=Restock)
