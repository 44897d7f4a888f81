"""The server, as its owner and Docker see it."""

import os
import pwd
import shutil
import signal
from contextlib import closing, suppress
from functools import cache

import httpx2
from docker import DockerClient
from testcontainers.compose import DockerCompose

from memvault.core.vault.settings import load_settings
from tests.stack.engine import docker, run, sandbox, until
from tests.stack.images import copy_checkout
from tests.support.neo4j import run_cypher

PASSPHRASE = "  a passphrase with $paces, 'quotes' and \\ é "
SERVICES = ("worker", "redis", "neo4j", "hindsight", "graphd", "web", "backup", "api")
API = "http://127.0.0.1:8765"


class Server:
    def __init__(self, images, home=None):
        self.owner = pwd.getpwnam("owner")
        self.home = home or sandbox() / "owner"
        self.data = self.home / ".local/share/memvault-stack"
        self.volume, self.checkout = self.data / "volume", self.home / "memvault"
        self.variables = images | {"STACK_BACKUPS": str(self.home / "second disk/backups")}

    def install(self):
        """What is there before `make up`."""
        shutil.copytree(sandbox() / "docker", self.home / ".docker", dirs_exist_ok=True)
        copy_checkout(self.checkout)
        self.variables["STACK_MODELS"] = str(_downloaded_models())
        brought = (path for path in self.home.iterdir() if path.name != ".local")  # A stack may run there.
        run("chown", "-R", f"{self.owner.pw_uid}:{self.owner.pw_gid}", *brought)

    def run(self, *command, env=(), **options):
        identity = {"user": self.owner.pw_uid, "group": self.owner.pw_gid, "extra_groups": []}
        environment = {"HOME": str(self.home), "PATH": "/usr/local/bin:/usr/bin:/bin"} | dict(env)
        return run(*command, env=environment, cwd=self.home, **identity, **options)

    def set_up(self, *command, **options):
        return self.run(*command, **{"env": self.variables, "input": f"{PASSPHRASE}\n"} | options)

    def stack(self, *arguments, **options):
        return self.run(self.home / ".local/bin/memvault-stack", *arguments, **options)

    def deploy_as_portainer_would(self, variables):
        """From a folder of its own, under a name of its own, with only compose.yml and the variables."""
        folder = sandbox() / "portainer"
        folder.mkdir()
        shutil.copy(self.checkout / "compose.yml", folder)
        shutil.rmtree(self.checkout)
        (folder / "stack.env").write_text(f"{variables}COMPOSE_PROJECT_NAME=from-portainer\n")
        DockerCompose(folder, "compose.yml", env_file="stack.env", wait=False).start()

    def lose_everything(self):
        self.run("fusermount3", "-uz", self.volume)
        for path in self.home.iterdir():
            shutil.rmtree(path)

    def containers(self):
        """Over the engine's API: this is polled, and its command takes a tenth of a second to start."""
        with closing(DockerClient("unix:///run/docker.sock", version="1.41")) as engine:
            found = engine.containers.list(
                all=True, filters={"label": "memvault.volume"}, ignore_removed=True
            )
        return {each.labels["com.docker.compose.service"]: each.attrs for each in found}

    def secret(self, name):
        return (self.volume / "secrets" / name).read_text().strip()

    def environments(self, service):
        """Of all its processes, which can differ from what Docker gave the first."""
        return self.inside(service, "cat /proc/[0-9]*/environ 2>/dev/null; true")

    def unhealthy(self, services=SERVICES):
        states = {name: each["State"] for name, each in self.containers().items()}
        return [
            name
            for name in services
            if not (states[name]["Status"] == "running" and states[name]["Health"]["Status"] == "healthy")
        ]

    def wait_until_healthy(self, *services):
        services = services or SERVICES
        until(lambda: not self.unhealthy(services), lambda: f"not healthy: {self.unhealthy(services)}")

    def kill(self, service):
        """As the kernel would. After `docker kill`, Docker takes it that the container is not wanted."""
        before = until(lambda: self.containers()[service]["State"]["Pid"])  # 0 while it is not running.
        os.kill(before, signal.SIGKILL)
        until(lambda: self.containers()[service]["State"]["Pid"] not in (0, before))

    def address(self, service):
        networks = self.containers()[service]["NetworkSettings"]["Networks"]
        return next(each["IPAddress"] for name, each in networks.items() if name.endswith("_inside"))

    def inside(self, service, script):
        return docker("exec", self.containers()[service]["Id"], "bash", "-c", script)

    def redis(self, command):
        return self.inside("redis", f"REDISCLI_AUTH=$(</run/secrets/redis-password) redis-cli {command}")

    def cypher(self, statement, **parameters):
        url = f"bolt://{self.address('neo4j')}:7687"
        return run_cypher(url, self.secret("neo4j-password"), statement, **parameters)

    def neo4j_holds(self, word):
        """Neo4j packs short strings into fewer bits than a byte, which no search of its files would find."""
        nodes = self.cypher("MATCH (each) RETURN labels(each), properties(each)")
        edges = self.cypher("MATCH ()-[each]->() RETURN type(each), properties(each)")
        return word in str(nodes + edges).lower()

    def api_is_ready(self):
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{API}/ready", trust_env=False).is_success
        return False

    def logs(self, lines="all"):
        found = {
            name: run("docker", "logs", f"--tail={lines}", each["Id"], expect=None)
            for name, each in self.containers().items()
        }
        return {name: done.stdout + done.stderr for name, done in found.items()}


@cache
def _downloaded_models():
    """The network leads nowhere, so bootstrap must find them in place."""
    (folder := sandbox() / "models").mkdir()
    run("mount", "--bind", "--read-only", load_settings().model_cache, folder)
    return folder


def files_holding(word, *folders):
    """In their bytes or their names, in any case."""
    inside = run("grep", "--recursive", "--files-with-matches", "-iFs", word, *folders, expect=None).stdout
    named = run("find", *folders, "-ignore_readdir_race", "-iname", f"*{word}*").stdout
    return sorted({*inside.splitlines(), *named.splitlines()})
