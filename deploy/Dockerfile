# From the project's root: docker build -f deploy/Dockerfile -t pagehound .
FROM python:3.15-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir '/source[postgres,render]'

# With --build-arg CHROMIUM=yes, the image can render pages.
ARG CHROMIUM=""
RUN if [ -n "$CHROMIUM" ]; then \
        apt-get update && apt-get install -y --no-install-recommends chromium && rm -rf /var/lib/apt/lists/*; \
    fi

RUN useradd --create-home --home-dir /data pagehound
USER pagehound
WORKDIR /data
EXPOSE 8642
ENTRYPOINT ["pagehound"]
CMD ["serve", "--host", "0.0.0.0", "--output-folder", "/data/output"]
