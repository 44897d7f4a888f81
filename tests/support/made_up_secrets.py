"""Secrets made from a seed, in the settings of a file. Settings are parted by `%%` lines.

In a setting, `«hex 32»` is a secret of that alphabet and length. In single guillemets, it is no secret.
"""

import base64
import random
import re
import string
from pathlib import Path
from typing import NamedTuple

SETTINGS = Path(__file__).with_name("secret_settings.txt")
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "letters": string.ascii_letters,
    "mixed": ALPHANUMERIC,
    "url": ALPHANUMERIC + "_-",
    "base64": ALPHANUMERIC + "+/",
}
WORDS = ("otter", "maple", "quartz", "tundra", "velvet", "falcon", "juniper", "harbor", "walnut", "comet")


class Example(NamedTuple):
    setting: str
    text: str
    secrets: list[str]

    def leaks_into(self, shown: str) -> bool:
        """Eight characters in a row are a leak."""
        return any(each[at : at + 8] in shown for each in self.secrets for at in range(max(len(each) - 7, 1)))


def made_up(kind: str, length: int, chance: random.Random) -> str:
    match kind:
        case "password":
            first, second = chance.sample(WORDS, 2)
            return f"{first.title()}{chance.choice('!-_#')}{second}{chance.randrange(99)}"
        case "word":
            return "".join(chance.sample(WORDS, 2))
        case "uuid":
            return "-".join(made_up("hex", each, chance) for each in (8, 4, 4, 4, 12))
        case "encoded":
            return base64.b64encode(made_up("password", 0, chance).encode()).decode()
        case "pem":
            armoured = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{made_up('base64', length, chance)}"
            return base64.b64encode(armoured.encode()).decode()
    return "".join(chance.choices(ALPHABETS[kind], k=length))


def example(setting: str, chance: random.Random) -> Example:
    secrets = []

    def fill(field: re.Match[str]) -> str:
        value = made_up(field[2], int(field[3] or 0), chance)
        secrets.extend([value] * (field[1] == "«"))
        return value

    return Example(setting, re.sub(r"([«‹])([a-z64]+) ?(\d*)[»›]", fill, setting), secrets)


def examples(seed: int, path: Path = SETTINGS) -> list[Example]:
    chance = random.Random(seed)
    return [example(setting, chance) for setting in path.read_text().strip().split("\n%%\n")]
