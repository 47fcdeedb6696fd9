FROM python:3.11-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr \
    && rm -rf /var/lib/apt/lists/*

# The dependencies get a layer of their own, since they change far less often than the code.
COPY requirements.lock /tmp/
RUN pip install --no-cache-dir --no-deps -r /tmp/requirements.lock
RUN --mount=target=/source pip install --no-cache-dir --no-deps /source

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home companion \
    && install -d -o companion -g companion -m 700 /data /cache \
    && install -d -o companion -g companion -m 755 /secrets
USER companion
WORKDIR /data
ENV COMPANION_HOME=/data COMPANION_CACHE=/cache COMPANION_HOST=0.0.0.0 PYTHONUNBUFFERED=1

EXPOSE 8000
CMD ["companion", "up"]
