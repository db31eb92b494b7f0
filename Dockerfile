FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /build
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN uv venv /opt/reciproca && uv pip install --python /opt/reciproca --no-cache --compile-bytecode .

FROM python:3.13-slim
RUN useradd --uid 10001 --home-dir /data --create-home reciproca
COPY --from=build /opt/reciproca /opt/reciproca
# Compiled kernels, fitted models and the embedded database are all kept under /data.
ENV PATH=/opt/reciproca/bin:$PATH RECIPROCA_DB=/data/db NUMBA_CACHE_DIR=/data/.cache/numba
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/api/health', timeout=10)"]
ENTRYPOINT ["reciproca"]
CMD ["serve", "--host", "0.0.0.0", "--create"]
