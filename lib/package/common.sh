# What the maintainer scripts share. deb.sh puts it into each, since postrm runs with no files left.
# shellcheck shell=sh disable=SC2034 # No script uses all of it.
config=/etc/hookline state=/var/lib/hookline

# Our own mark on the lines that removal turns off, so that none turned off by hand is turned on.
removed='#<hookline-removed># '

say() { echo "hookline: $*"; }
has() { command -v "$1" >/dev/null; }
systemd_runs() { [ -d /run/systemd/system ]; }

# change_inetd --enable|--disable|--remove does that to each line that starts one of our programs,
# wherever the operator has moved it.
change_inetd() {
    if ! has update-inetd || [ ! -f /etc/inetd.conf ]; then return 0; fi
    # update-inetd takes each name for a pattern, and an address may hold brackets or a star.
    services=$(sed "s/^$removed//" /etc/inetd.conf |
        awk '!/^#/ && $6 ~ "^/usr/bin/hook-(recv|board)$" { print $1 }' | tr '][*' ...)
    for service in $services; do
        update-inetd --multi --comment-chars "$removed" --pattern /usr/bin/hook- "$1" "$service"
    done
}

# The door and the board live, with their sockets, for as long as requests keep coming. Told to
# stop, they leave their pipeline running; a launcher that is still on starts them at the next request.
stop_servers() {
    for program in hook-recv hook-board; do
        start-stop-daemon --stop --quiet --oknodo --user hookline --exec "/usr/bin/$program" || true
    done
}
