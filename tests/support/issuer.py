"""The vendor's login service, played on the scripted model's port. A refresh token works once."""

import base64
import json
import threading
import time

from tests.support.agents import TOKEN_PATH
from tests.support.scripted_model import Failure, Response

USER_CODE = "ABCD-1234"
NEVER = 2**32


def dummy_token(expiry, serial=0):
    claims = {
        "exp": expiry,
        "jti": str(serial),
        "https://api.openai.com/auth": {"chatgpt_account_id": "a", "chatgpt_plan_type": "plus"},
    }
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.dummy"


class Issuer:
    def __init__(self, model):
        self.live = set()
        self.renewals = []
        """Each refresh token that was presented."""
        self.renewal_seconds = 0
        self._issued = 0
        self._lock = threading.Lock()
        approved = {"authorization_code": "code", "code_challenge": "challenge", "code_verifier": "verifier"}
        model.other_paths |= {
            "/api/accounts/deviceauth/usercode": Response(
                200, body={"device_auth_id": "device", "user_code": USER_CODE, "interval": "0"}
            ),
            "/api/accounts/deviceauth/token": Response(200, body=approved),
            TOKEN_PATH: self._exchange,
        }

    def log_in(self, path, expiry):
        """As if Codex had, some time ago."""
        login = {"tokens": self._issue(expiry) | {"account_id": "a"}, "last_refresh": "2020-01-01T00:00:00Z"}
        path.write_text(json.dumps({"auth_mode": "chatgpt", **login}))

    def _issue(self, expiry):
        self._issued += 1
        token, refresh_token = dummy_token(expiry, self._issued), f"refresh-{self._issued}"
        self.live.add(refresh_token)
        return {"id_token": token, "access_token": token, "refresh_token": refresh_token}

    def _exchange(self, content):
        if b"grant_type=authorization_code" in content:
            return Response(200, body=self._issue(NEVER))
        presented = json.loads(content)["refresh_token"]
        if not presented:
            return Failure(400, body={"error": {"code": "empty_string"}})
        with self._lock:
            self.renewals.append(presented)
            if presented not in self.live:
                return Failure(401, body={"error": {"code": "refresh_token_reused"}})
            self.live.remove(presented)
        time.sleep(self.renewal_seconds)
        return Response(200, body=self._issue(NEVER))
