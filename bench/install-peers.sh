#!/usr/bin/env bash
# Installs the proxies that bench/main.ts measures. Run it as root on Debian 12 with micromamba. What does not come from
# apt goes under .cache/bench. It is safe to run again.
set -euo pipefail
cd "$(dirname "$0")/.."
peers=$PWD/.cache/bench

missing=()
for package in squid-openssl c-icap bubblewrap socat ripgrep iproute2 openssl util-linux; do
  dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if ((${#missing[@]})); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
  echo "Installed ${missing[*]}. Debian may have started squid and c-icap as services, which the benchmark does not use."
fi

if [[ ! -x $peers/mitmproxy/bin/mitmdump ]]; then
  micromamba create --quiet --yes --prefix "$peers/mitmproxy" --channel conda-forge mitmproxy=12.2.1 >/dev/null
fi

if [[ ! -d $peers/srt/node_modules/@anthropic-ai/sandbox-runtime ]]; then
  mkdir -p "$peers/srt"
  npm install --silent --prefix "$peers/srt" @anthropic-ai/sandbox-runtime@0.0.84
fi
echo "The peers are installed."
