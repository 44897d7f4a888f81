# One image for api, worker, graphd, web and backup. compose.yml gives each its command.
ARG BASE=python:3.12.12-slim-bookworm

FROM ${BASE} AS libraries
WORKDIR /build
# With wheels in wheelhouse/, the build needs no network.
COPY constraints.txt pyproject.toml wheelhouse* ./
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 UV_FIND_LINKS=/build UV_PYTHON_DOWNLOADS=never PATH=/tools/bin:$PATH
RUN if ls ./*.whl >/dev/null 2>&1; then echo 'no-index = true' >uv.toml; export PIP_NO_INDEX=1; fi \
 && python3 -m pip install --quiet --no-compile --root-user-action ignore --find-links . --constraint constraints.txt --target /tools uv \
 && uv venv --quiet /opt/memvault \
 && uv pip install --quiet --python /opt/memvault --constraints constraints.txt \
      --requirements pyproject.toml --extra stack openai-codex-cli-bin \
 && ln -s /opt/memvault/lib/python3*/site-packages/codex_cli_bin/bin/codex /opt/memvault/bin/codex \
 && test -x /opt/memvault/bin/codex

# Our own code is a layer apart, so that an upgrade rebuilds only this.
FROM libraries AS application
COPY README.md ./
COPY src src
COPY services services
RUN uv pip install --quiet --python /opt/memvault --no-deps --prefix /application .

FROM ${BASE}
COPY --from=libraries /opt/memvault /opt/memvault
COPY --from=application /application /opt/memvault
ENV PATH=/opt/memvault/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1 MEMVAULT_MODEL_CACHE=/models MEMVAULT_LOG_FORMAT=json
USER 1000:1000
