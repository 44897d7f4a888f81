"""Extraction from the example notes by a real model behind an OpenAI-compatible endpoint, one call a file.

python -m bench.local_model URL MODEL [--reply-tokens N]
"""

import argparse
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import SecretStr

from memvault.domain.reading import ReadLimits, format_of
from memvault.models.extraction import Excerpt, batches, estimate, extract
from memvault.models.providers.base import BadReply, Provider, ProviderOutage
from memvault.models.providers.opening import open_provider
from memvault.models.providers.settings import ProviderKind, ProviderSettings
from memvault.readers.dispatch import read

NOTES = Path(__file__).parents[1] / "examples" / "notes"
COUNTS = ("calls", "valid_replies", "claims", "verbatim_quotes", "tokens", "estimated_tokens")


def batches_in(folder: Path) -> Iterator[list[Excerpt]]:
    for path in sorted(folder.rglob("*")):
        if file_format := format_of(path):
            reading = read(path.read_bytes(), file_format, ReadLimits())
            excerpts = [
                Excerpt(
                    reading.text[each.start : each.end],
                    each.headings,
                    each.speaker,
                    each.time or reading.time,
                )
                for each in reading.passages
            ]
            yield from (excerpts[batch.start : batch.stop] for batch in batches(excerpts))


def measure(provider: Provider, excerpts: list[Excerpt]) -> Counter[str]:
    counts = Counter(calls=1, estimated_tokens=estimate(excerpts).tokens)
    try:
        generated = extract(provider, excerpts, {})
    except BadReply as failure:
        print(failure, file=sys.stderr)
        return counts + Counter(tokens=failure.usage.input_tokens + failure.usage.output_tokens)
    texts = {index: excerpt.text for index, excerpt in enumerate(excerpts)}
    claims = generated.value.claims
    return counts + Counter(
        valid_replies=1,
        claims=len(claims),
        verbatim_quotes=sum(
            bool(claim.quote) and claim.quote in texts.get(claim.excerpt, "") for claim in claims
        ),
        tokens=generated.usage.input_tokens + generated.usage.output_tokens,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--reply-tokens", type=int, default=4_000)
    key = SecretStr(os.environ.get("MEMVAULT_PROVIDER__API_KEY", ""))
    provider = open_provider(
        ProviderSettings(kind=ProviderKind.OPENAI, api_key=key, **vars(parser.parse_args()))
    )
    assert provider

    started = time.perf_counter()
    try:
        total = sum((measure(provider, excerpts) for excerpts in batches_in(NOTES)), Counter[str]())
    except ProviderOutage as outage:
        sys.exit(str(outage))
    share = round(total["verbatim_quotes"] / total["claims"], 2) if total["claims"] else None
    report = {"model": provider.version, **{name: total[name] for name in COUNTS}, "verbatim_share": share}
    print(json.dumps(report | {"seconds": round(time.perf_counter() - started)}, indent=2))


if __name__ == "__main__":
    main()
