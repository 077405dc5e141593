#!/bin/sh
# Purging takes away what postinst wrote, but for the ledger and the user who owns it: a record that
# may be the only one of who signed what is for a person to delete.
set -e
. lib/package/common.sh

if [ "$1" = remove ] && systemd_runs; then systemctl --system daemon-reload || true; fi
[ "$1" = purge ] || exit 0

change_inetd --remove
if has deb-systemd-helper; then
    deb-systemd-helper purge hook-recv.socket hook-board.socket >/dev/null || true
fi
rm -f "$config/hookline.conf" "$config/prom.token" "$config/allowed_signers"
if [ -d "$config" ] && ! rmdir "$config" 2>/dev/null; then
    say "kept your own files in $config."
fi
if [ -d "$state" ]; then
    say "kept the ledger and the node's key in $state, and the user hookline." \
        "To be rid of them: rm -r $state; deluser --system hookline"
fi
