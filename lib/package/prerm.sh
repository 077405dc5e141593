#!/bin/sh
# An upgrade leaves the port open, so that no sender is turned away.
set -e
. lib/package/common.sh

[ "$1" = remove ] || exit 0
if systemd_runs; then
    deb-systemd-invoke stop hook-recv.socket hook-board.socket hook-recv.service hook-board.service ||
        true
fi
change_inetd --disable
stop_servers
