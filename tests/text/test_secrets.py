import random
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.text.secrets.finding import MASK, find_secrets, mask_name, mask_secrets
from tests.support.made_up_secrets import example, examples


def noise(length):
    return ("aB3dE6gH9k" * 20)[:length]


def armour(edge, name="RSA PRIVATE"):
    return f"-----{edge} {name} KEY" + (" BLOCK-----" if "PGP" in name else "-----")


VENDOR_KEYS = [
    ("memvault token", "mv_" + "0123456789abcdef" + "_" + noise(43)),
    ("AWS key", "AKIA" + noise(16).upper()),
    ("GitHub token", "ghp_" + noise(36)),
    ("GitHub token", "github_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "glpat-" + noise(20)),
    ("OpenAI key", "sk-" + noise(48)),
    ("OpenAI key", "sk-proj-" + noise(60) + "_-" + noise(40)),
    ("Anthropic key", "sk-ant-" + "api03-" + noise(90)),
    ("Slack token", "xoxb-" + "1234567890-" + noise(24)),
    ("Stripe key", "sk_live_" + noise(24)),
    ("Google key", "AIza" + noise(35)),
    ("Hugging Face token", "hf_" + noise(34)),
    ("npm token", "npm_" + noise(36)),
    ("PyPI token", "pypi-" + "AgEI" + noise(80)),
    ("SendGrid key", "SG." + noise(22) + "." + noise(43)),
    ("JWT", ".".join(["eyJ" + noise(17), "eyJ" + noise(30), noise(43)])),
]

PLACES = [
    "export DB_PASSWORD={}",
    "PGPASSWORD={} psql -h db",
    "DB_PASS='{}'",
    'SECRET_KEY_BASE="{}"',
    "STRIPE_KEY={}",
    "aws_secret_access_key = {}",
    "//registry.example/:_authToken={}",
    "db:\n  password: {}  # rotate\n  port: 5432",
    "password: |\n  {}\nport: 5432",
    '{{"apiKey": "{}", "user": "ada"}}',
    '{{\\"client_secret\\": \\"{}\\"}}',
    '"env": "A=1\\nTOKEN={}\\nB=2"',
    'connect(user="ada", password="{}")',
    'password: str = "{}"',
    "os.environ['API_TOKEN'] = '{}'",
    'token := "{}"',
    "'password' => '{}',",
    "<password>{}</password>",
    "tool --password {} --verbose",
    "tool --api-key={}",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh box",
    "curl -s -u ada:{} example.org",
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "machine example.org login ada password {}",
    "**Password:** {}",
    "- **API key**: `{}`",
    "Password:\n\n```\n{}\n```",
    "| Password | {} |",
    "| Host | Password | Notes |\n|---|---|---|\n| db | {} | Primary |\n| web | - | Spare |",
    "Mot de passe : {}",
    "Le mot de passe du wifi est « {} ».",
    "密码：{}",
    "I changed the password to {} today",
    "The wifi password is {}.",
    "The\xa0password\xa0is\xa0{}",
    "The password for the staging database is {}, says Ada.",
    "I changed it, and the password is now “{}”",
    "İİİ password={}",
    "postgres://ada:{}@db.example:5432/shop",
    "redis://:{}@cache",
    "https://example.org/feed?page=2&access_token={}&sort=new",
    "Authorization: Basic {}",
    "curl -H 'X-Api-Key: {}' example.org",
]

HARMLESS = [
    "max_tokens=500",
    "max_token = 4096",
    "password: str",
    "def login(user: str, password: str | None = None) -> Token:",
    "token = get_token()",
    "token = tokens[0]",
    "password = os.environ['DB_PASSWORD']",
    "self.password = password",
    "connect(user=user, password=password)",
    "connect(password=settings.db_password)",
    "if password == other_1:",
    "DB_PASSWORD=$VAR",
    "DB_PASSWORD=${DB_PASSWORD:-}",
    "token: ${{ secrets.DEPLOY_TOKEN }}",
    "API_KEY=<your key>",
    "API_KEY=your-key-here",
    "password: ********",
    'password = ""',
    "PASSWORD_FILE=/run/secrets/db",
    "PWD=/srv/app",
    "bypass=rule-12",
    "The password is required",
    "The password is incorrect.",
    "The password is stored in 1Password.",
    "Password: ask the office manager",
    "The token is base64-encoded.",
    "The secret is patience.",
    "the spare key is in the shed",
    "primary key: order_id2",
    "See :token:`~grammar:expression`.",
    "Authorization: Bearer $TOKEN",
    "the bearer of bad news",
    "Get a token for it at https://example.org/v2/tokens",
    "https://example.org:8443/users/@ada",
    "ssh://git@example.org:22/notes.git",
    "postgres://ada:${PASSWORD}@db/shop",
    "mysql -u root -p shop",
    "risk-assessment-for-the-2024-budget and sk-learn-model-selection-notes",
    "| Password | Notes |\n|---|---|",
    "Tokens expire after two hours",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
    "- name: TOKEN_LIFETIME\n  value: 7200",
    "define('DB_PASSWORD', getenv('DB_PASSWORD'));",
    "require('API_KEY', 'API_SECRET')",
    'fields = ("password", "email")',
    "name,password\nada,\nbo,n/a",
    "Bring your badge, your password\nand a pen, please",
    "Each user is identified by an email address.",
    "Cookie: theme=dark; lang=en",
    "docker run -u 1000 -p 8080:80 shop && mkdir -p build && ls -a src",
    "redis-cli -a $REDIS_PASSWORD ping",
    "git push -u origin:main && docker run -u root:root shop",
    "mv Report2024 old",
    "Use basicauth middleware",
    "The user is Jane-doe42@example.org, see Auth.py#L120",
    "kind: ConfigMap\ndata:\n  colour: green",
    "AbstractSingletonProxyFactoryBean2 calls X509_STORE_CTX_get0_chain and glTexImage2DMultisampleEXT",
    f"It begins with `{armour('BEGIN')}` and ends with `{armour('END')}`.",
    f"{armour('BEGIN', 'PUBLIC')}\n{noise(64)}\n{armour('END', 'PUBLIC')}",
]


@pytest.mark.parametrize(("kind", "key"), VENDOR_KEYS, ids=[kind for kind, _ in VENDOR_KEYS])
@pytest.mark.parametrize("place", ["Use {} here.", "({})", "a\\n{}\\n", "\x1b[32m{}\x1b[0m", "API_KEY={}"])
def test_vendor_key_is_found_by_its_shape(kind, key, place):
    text = place.format(key)
    assert [(found.kind, text[found.start : found.end]) for found in find_secrets(text)] == [(kind, key)]


@pytest.mark.parametrize("value", ["canary-71", noise(32)])
@pytest.mark.parametrize("place", PLACES)
def test_only_the_value_is_masked(place, value):
    assert mask_secrets(place.format(value)) == place.format(MASK)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("DB_PASSWORD={}", "swordfish"),
        ("DB_PASSWORD={}", "summer.time"),
        ("DB_PASSWORD={}", "x7(Qp2!z&k"),
        ("DB_PASSWORD={}", "a1" * 500),
        ("password: {}", "swordfish"),
        ("The wifi password is {}.", "swordfish"),
        ("The door passcode is {} for now", "4821"),
        ('password = "{}"', 'two \\" words'),
        ("Passphrase: {}\nNext line", "correct horse battery staple"),
        ("postgres://ada:{}@db/shop", "p@ss#1"),
        ("postgres://ada:{}@db/shop", "ab/cd+1"),
        ("https://{}@example.org/notes.git", noise(40)),
        ("https://example.org/blob?sv=1&sig={}", noise(30) + "%3D"),
        ("any-tool sync {} --fast", "Canary!horse7"),
        ("any-tool -k {} in.bin", "Canary-horse71"),
        ('open("box", "ada", "{}")', "Canary_horse71"),
        ("box|ada|{}|22", "Canary-horse71"),
        ("Sign in as ada with {}.", "Canary2024"),
        ("any-tool -u ada -p {} box", "canary"),
        ("send it as Bearer {}", noise(24)),
    ],
    ids=lambda text: text[:30],
)
def test_awkward_value_is_masked_whole(place, value):
    assert mask_secrets(place.format(value)) == place.format(MASK)


@pytest.mark.parametrize("line_end", ["\n", "\\n", "\n    "])
@pytest.mark.parametrize("name", ["PRIVATE", "OPENSSH PRIVATE", "PGP PRIVATE"])
@pytest.mark.parametrize("is_closed", [True, False])
def test_private_key_is_masked_and_the_text_around_it_stays(line_end, name, is_closed):
    lines = [armour("BEGIN", name), noise(64), noise(64), "aB3=", *[armour("END", name)] * is_closed]
    assert mask_secrets(f"Before\n{line_end.join(lines)}\nAfter it.") == f"Before\n{MASK}\nAfter it."


@pytest.mark.parametrize("text", HARMLESS)
def test_prose_code_and_placeholders_stay(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("made", examples(seed=1), ids=lambda made: ascii(made.setting[:40]))
def test_a_secret_is_found_by_its_structure_or_its_randomness(made):
    masked = mask_secrets(made.text)
    assert not made.leaks_into(masked)
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize(
    "setting",
    [
        "commit ‹hex 40› fixes request ‹uuid›",
        "‹hex 64›  shop.tar.gz",
        "‹hex 64›\n‹hex 64›\n‹hex 64›",
        "The SHA-256 of the key file:\n‹hex 64›",
        '"integrity": "sha512-‹base64 86›==",',
        "example.org/x/oauth2 v0.21.0 h1:‹base64 43›=",
        "toolu_01‹mixed 22› call_‹mixed 24› msg_‹hex 48› mem_‹hex 16›",
        "The sheet's id is ‹url 44›, at https://example.org/d/‹url 44›/edit",
        "/var/folders/‹mixed 30›/cache and ‹mixed 30›.png",
        "ssh-ed25519 AAAAC3Nza‹base64 59› ada@laptop",
        "‹base64 76›\n‹base64 76›\n‹base64 30›==",
        "data:image/png;base64,‹base64 120›",
    ],
    ids=ascii,
)
def test_hashes_ids_and_encoded_data_stay(setting):
    chance = random.Random(0)
    for text in (example(setting, chance).text for _ in range(20)):
        assert mask_secrets(text) == text


def test_a_random_name_stays_apart_from_others_unless_it_is_a_known_key():
    assert (mask_secrets(noise(30)), mask_name(noise(30))) == (MASK, noise(30))
    assert mask_name("ghp_" + noise(36)) == MASK


SENTENCES = st.one_of(
    st.builds(str.format, st.sampled_from(PLACES), st.sampled_from(["canary-71", "swordfish", MASK])),
    st.sampled_from([*HARMLESS, *(key for _, key in VENDOR_KEYS)]),
    st.text(max_size=10),
)


@given(st.lists(SENTENCES), st.sampled_from(["\n", " ", ""]))
def test_secrets_are_ordered_and_apart(sentences, separator):
    text = separator.join(sentences)
    secrets = find_secrets(text)
    assert all(0 <= secret.start < secret.end <= len(text) for secret in secrets)
    assert all(one.end <= following.start for one, following in pairwise(secrets))


@given(st.lists(SENTENCES), st.sampled_from(["\n", " ", ""]))
def test_masking_twice_changes_nothing_more(sentences, separator):
    masked = mask_secrets(separator.join(sentences))
    assert mask_secrets(masked) == masked


def test_import_stays_light_enough_for_the_hook():
    probe = "import sys, memvault.text.secrets.finding; print({'pydantic', 'dataclasses'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
