import re

WORK = "Workspaces/default/professional"
SHOP = f"{WORK}/Topics/shop.md"


class PageFolder:
    """A folder of pages, as its owner meets it."""

    def __init__(self, vault, path):
        self.vault, self.path = vault, path

    def sync(self, **options):
        return self.vault.sync_pages(self.path, **options)

    def read(self, name):
        return (self.path / name).read_text()

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def append(self, name, text):
        self.write(name, f"{self.read(name)}\n{text}\n")

    def pages(self):
        names = (file.relative_to(self.path).as_posix() for file in self.path.rglob("*.md"))
        return {name: self.read(name) for name in sorted(names) if not name.startswith(".")}

    def everything(self):
        """The names and bytes of all files, hidden ones too, in lower case."""
        files = list(self.path.rglob("*"))
        names = "\n".join(str(file.relative_to(self.path)) for file in files)
        return (names + "".join(file.read_text() for file in files if file.is_file())).lower()

    def broken_links(self):
        pages = self.pages()
        links = (link for text in pages.values() for link in re.findall(r"\[\[([^#|]+)#?([^|]*)\|", text))
        return [
            link
            for link in links
            if link[1] not in pages.get(f"{link[0]}.md", "") or f"{link[0]}.md" not in pages
        ]


def effects(report):
    return [each.effect.value for each in report.taken]


def use_npm(vault):
    return vault.remember("The shop installs with npm.", subject="shop", key="package_manager", value="npm")
