#!/bin/sh
# Puts the programs that "make check-peers" and "make bench" run beside ours under build/peers.
# For Debian 12, as root. The servers are unpacked rather than installed, since installing them
# would start them, and the two inetds cannot be installed together.
set -eu
cd "$(dirname "$0")/../.."
peers=$PWD/build/peers

servers='xinetd openbsd-inetd prometheus-alertmanager nginx openssh-server cron libfaketime'
servers="$servers prometheus" # For promtool.
installed='libbsd0 libevent-2.1-7 libnsl2 libpcre2-8-0 libsystemd0 libtirpc3 libwrap0 netbase'
installed="$installed chromium iproute2 openssl python3-aiosmtpd sudo time wrk"
installed="$installed clang-14 pre-commit shellcheck yamllint" # For hook-check.
installed="$installed debootstrap dpkg-dev git"
command -v node >/dev/null || installed="$installed nodejs"
command -v npm >/dev/null || installed="$installed npm"
command -v systemd-socket-activate >/dev/null || installed="$installed systemd"

apt-get update -q
# shellcheck disable=SC2086 # One argument a package.
DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends --no-upgrade $installed

downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
chown _apt "$downloads"
# shellcheck disable=SC2086
(cd "$downloads" && apt-get download -q $servers)
mkdir -p "$peers"
for package in "$downloads"/*.deb; do dpkg -x "$package" "$peers"; done

# What our own package depends on, for package.bats to install in a scratch root.
rm -rf "$peers/packages"
(cd "$downloads" && apt-get download -q cron-daemon-common tcpd update-inetd && mkdir "$peers/packages" &&
    cp cron*.deb openbsd-inetd_*.deb tcpd_*.deb update-inetd_*.deb "$peers/packages")

# Debian's Alertmanager looks for its templates at one fixed path. A relative path of the same length
# in its place lets it run from build/peers, with nothing put under /usr.
LC_ALL=C sed -i 's|/usr/share/prometheus/alertmanager|usr/share/prometheus//alertmanager|g' \
    "$peers/usr/bin/prometheus-alertmanager"

npm install --prefix "$peers" --ignore-scripts --no-audit --no-fund --no-save \
    standardwebhooks@1.0.0 markdown-it@15.0.3 @modelcontextprotocol/server-everything@2026.8.31 \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
    playwright-core@1.64.1 @toon-format/toon@4.4.0
echo "install.sh: the peers are in $peers"
