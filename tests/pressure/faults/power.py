"""What a disk may hold after a power cut, given a log of the changes and syncs before it.

A file's bytes are safe once the file is synced, and a name once its folder is. A rename is atomic.
"""

from copy import deepcopy
from typing import NamedTuple

ROOT = 0
SECTOR_BYTES = 512


class Write(NamedTuple):
    node: int
    offset: int
    data: bytes | None
    """`None` sets the length to `offset`."""


class Naming(NamedTuple):
    names: dict
    """By folder and name: the node that is there now, or `None`."""
    new: tuple | None = None

    @property
    def folders(self):
        return {folder for folder, _ in self.names}


class Sync(NamedTuple):
    node: int


class Disk:
    def __init__(self, nodes):
        self.nodes = nodes
        """By number: a file's bytes, or a folder's nodes by name."""

    @classmethod
    def read(cls, root):
        nodes = {}

        def add(path):
            number = len(nodes)
            nodes[number] = None
            is_folder = path.is_dir()
            nodes[number] = (
                {each.name: add(each) for each in path.iterdir()}
                if is_folder
                else bytearray(path.read_bytes())
            )
            return number

        add(root)
        return cls(nodes)

    def write(self, folder, node=ROOT):
        for name, child in self.nodes[node].items():
            if isinstance(self.nodes[child], dict):
                (folder / name).mkdir()
                self.write(folder / name, child)
            elif not name.startswith(".fuse_hidden"):  # FUSE's name for a removed file that is still open.
                (folder / name).write_bytes(self.nodes[child])

    def copy(self):
        return deepcopy(self)

    def apply(self, change):
        match change:
            case Write(node, offset, data):
                content = self.nodes[node]
                content.extend(bytes(max(0, offset - len(content))))
                content[offset : None if data is None else offset + len(data)] = data or b""
            case Naming(names, new):
                if new:
                    self.nodes.setdefault(new[0], new[1]())
                for (folder, name), node in names.items():
                    self.nodes[folder].pop(name, None)
                    if node is not None:
                        self.nodes[folder][name] = node


def after_a_cut(before, log, chance=None):
    """What was synced. With `chance`, also some other writes, whole or torn, and the earlier other names."""
    disk, safe = before.copy(), _synced(log)
    names_until = chance.choice([chance.randint(0, len(log)), len(log)]) if chance else 0
    share_of_writes = chance.random() if chance else 0
    for index, change in enumerate(log):
        if isinstance(change, Naming):
            disk.apply(change if index in safe or index < names_until else change._replace(names={}))
        elif index in safe:
            disk.apply(change)
        elif chance and chance.random() < share_of_writes:
            disk.apply(chance.choice([change, _torn(change, chance)]))
    return disk


def _torn(change, chance):
    if not isinstance(change, Write) or not change.data:
        return change
    end = change.offset + chance.randrange(len(change.data))
    return change._replace(data=change.data[: max(0, end - end % SECTOR_BYTES - change.offset)])


def _synced(log):
    nodes, safe = set(), set()
    for index, change in reversed(list(enumerate(log))):
        if isinstance(change, Sync):
            nodes.add(change.node)
        elif isinstance(change, Write) and change.node in nodes:
            safe.add(index)
        elif isinstance(change, Naming) and change.folders & nodes:
            safe.add(index)
            nodes |= change.folders  # A move takes along what came before it in its other folder.
    return safe
