# A Scrapyd node. Deploy the project to it with scrapyd-deploy; see docs/deployment.md.
FROM python:3.15-slim

ENV PATH=/app/.venv/bin:$PATH PLAYWRIGHT_BROWSERS_PATH=/opt/browsers
# LEGACY_CA_FILE needs certutil.
RUN apt-get -qq update && apt-get -qq install --no-install-recommends libnss3-tools
COPY . /app
RUN /app/scripts/setup \
    && /app/.venv/bin/pip install --no-cache-dir --constraint /app/requirements.lock scrapyd \
    && useradd --create-home --home-dir /data crawler

USER crawler
WORKDIR /data
VOLUME /data
ENV SCRAPYD_BIND_ADDRESS=0.0.0.0
EXPOSE 6800
CMD ["scrapyd", "--pidfile="]
